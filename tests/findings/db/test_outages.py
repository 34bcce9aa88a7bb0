import shutil
from types import SimpleNamespace

import pytest
from psycopg import OperationalError

from findings.db.outages import outage_message


@pytest.mark.parametrize(("free", "words"), [(1 << 20, "disk is full"), (1 << 30, "cannot be reached")])
def test_an_embedded_database_that_is_away_on_a_full_disk_says_so(settings, tmp_path, monkeypatch, free, words):
    settings.PROOFDESK_EMBEDDED_DATABASE = tmp_path
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=free))
    assert words in outage_message(OperationalError("the database system is in recovery mode"))
