from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.core import signing
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from reviewapp.backups.upgrade import migrate
from tests.support.people import who


def session_of_the_first_release(user):
    """A client whose session is stored as 0.1.0 stored it."""
    data = {
        "_auth_user_id": str(user.pk),
        "_auth_user_backend": "reviewapp.sign_in.loading.Backend",
        "_auth_user_hash": user.get_session_auth_hash(),
        "signed_in_at": 1.5,
    }
    signed = signing.dumps(data, salt="django.contrib.sessions.SessionStore", compress=True)
    client = Client()
    client.cookies["sessionid"] = key = user.username.ljust(32, "0")
    Session.objects.create(session_key=key, session_data=signed, expire_date=timezone.now() + timedelta(days=1))
    return client


@pytest.mark.slow
def test_a_session_from_the_first_release_is_still_signed_in_after_the_upgrade(transactional_db, cast):
    call_command("migrate", "findings", "0001", verbosity=0)
    client, removed = session_of_the_first_release(cast.reviewer), session_of_the_first_release(cast.viewer)
    Session.objects.create(session_key="damaged0", session_data="x", expire_date=timezone.now() + timedelta(days=1))
    cast.viewer.is_active = False
    cast.viewer.save()

    migrate()

    assert (client.get("/p/shop/").status_code, who(client), client.session["signed_in_at"]) == (200, "reviewer", 1.5)
    assert removed.get("/p/shop/").status_code == 302


def test_a_cookie_that_cannot_be_a_session_key_leads_to_the_sign_in_page(cast, client):
    assert client.get("/p/shop/", HTTP_COOKIE='sessionid="aaaaaaaa\\000aaaaaaaa"').url.startswith("/accounts/login/")
