from datetime import timedelta

import pytest
import time_machine
from django.conf import settings
from django.utils import timezone

from findings.projects.actions.projects import create_project
from reviewapp import tasks
from reviewapp.backups.automatic import new_backup_path
from reviewapp.backups.backup import back_up

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _own_data_folder(db, monkeypatch, tmp_path):
    monkeypatch.setenv("PROOFDESK_HOME", str(tmp_path / "home"))


def test_an_automatic_backup_expires_after_30_days_and_the_operators_own_stays():
    automatic = new_backup_path("upgrade")
    own = automatic.with_name("before-the-move.zip")
    automatic.touch()
    own.touch()
    for days, left in ((29, {own, automatic}), (31, {own})):
        with time_machine.travel(timezone.now() + timedelta(days=days)):
            tasks.expire_backups()
        assert set(own.parent.iterdir()) == left
    assert settings.CELERY_BEAT_SCHEDULE["expire backups"]["task"] == tasks.expire_backups.name


def test_a_purge_names_the_automatic_backups_that_hold_its_project(cast, signed_in):
    back_up(before := new_backup_path("upgrade"))
    create_project("later", by=cast.owner)
    back_up(after := new_backup_path("restore"))
    owner = signed_in("owner")
    pages = [
        owner.post("/p/later/settings/purge/text/", {"step": "purge", "text": "otter-lamp", "reason": "A leak."}),
        owner.get("/p/later/settings/purge/"),
        owner.post("/p/later/settings/purge/", {"slug": "later", "reason": "Done."}, follow=True),
    ]
    assert [(before.name in page.text, f"{after.name}, which expires" in page.text) for page in pages] == [
        (False, True)
    ] * 3
