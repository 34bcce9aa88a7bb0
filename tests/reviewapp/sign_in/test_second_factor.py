import re
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from findings.access import access_project
from findings.models import Finding, Project
from findings.projects.actions.one_time_links import make_sign_in_link
from findings.projects.actions.second_factor import reset_second_factor
from tests.support.people import code, give_second_factor, sign_in, who

FACTOR, SWITCH = "/accounts/factor/", "/p/shop/settings/second-factor/"


def set_up(client):
    """Returns the recovery codes."""
    key = re.search(r'id="key">(\w+)', client.get(FACTOR + "add/").text)[1]
    return re.findall(r"<code>(\d+)", client.post(FACTOR + "add/", {"code": code(key)}, follow=True).text)


def with_code(name, text):
    client = sign_in(name)
    client.post(FACTOR, {"code": text})
    return client


def test_a_password_alone_is_not_enough_for_someone_with_a_second_factor(cast):
    give_second_factor(cast.approver)
    client = sign_in("approver", query_params={"next": "/p/shop/"})
    assert (client.response.url, client.get("/p/shop/").status_code) == (FACTOR, 302)
    assert "Incorrect code" in client.post(FACTOR, {"code": code(steps=5)}).text
    assert (client.post(FACTOR, {}).url, who(client)) == (FACTOR, "")
    assert (client.post(FACTOR, {"code": code()}).url, who(client)) == ("/p/shop/", "approver")


def test_a_one_time_link_asks_for_it_too_whoever_was_signed_in(cast, signed_in):
    give_second_factor(cast.approver)
    client = signed_in("viewer")
    assert (client.get(f"/accounts/link/{make_sign_in_link(cast.approver)}/").url, who(client)) == (FACTOR, "")
    client.post(FACTOR, {"code": code()})
    assert who(client) == "approver"


def test_a_code_works_once(cast):
    give_second_factor(cast.approver)
    seen = code()
    assert [who(with_code("approver", seen)) for _ in range(2)] == ["approver", ""]


@pytest.mark.parametrize("guesses, name", [(4, "approver"), (5, "")])
def test_guesses_are_counted_across_sessions(cast, guesses, name):
    give_second_factor(cast.approver)
    for _ in range(guesses):
        with_code("approver", "1")
    assert who(with_code("approver", code())) == name


def test_setting_it_up_ends_other_sessions_and_gives_codes_that_work_once(cast, django_capture_on_commit_callbacks):
    here, there = sign_in("approver"), sign_in("approver")
    with django_capture_on_commit_callbacks(execute=True):
        codes = set_up(here)
    assert (len(codes), who(here), who(there)) == (10, "approver", "")
    assert [who(with_code("approver", codes[0])) for _ in range(2)] == ["approver", ""]


def test_someone_without_a_password_can_set_it_up(cast, client):
    cast.approver.set_unusable_password()
    cast.approver.save()
    client.get(f"/accounts/link/{make_sign_in_link(cast.approver)}/")
    assert len(set_up(client)) == 10


def test_an_old_session_must_prove_itself_again_to_remove_it(cast):
    give_second_factor(cast.approver)
    client = with_code("approver", code())
    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        asked = client.post(FACTOR + "remove/").url
        assert (client.get(asked).status_code, cast.approver.authenticator_set.count()) == (200, 1)
        client.post(asked, {"password": "wrong"})
        assert cast.approver.authenticator_set.count() == 1
        client.post(asked, {"password": "test password"})
    assert cast.approver.authenticator_set.count() == 0


def test_only_an_owner_who_has_one_can_require_it(cast, signed_in):
    refused = signed_in("owner").post(SWITCH, {"required": "1"})
    assert (refused.status_code, "Without one: approver, owner." in refused.text) == (400, True)
    give_second_factor(cast.owner)
    signed_in("owner").post(SWITCH, {"required": "1"})
    assert Project.objects.get().requires_second_factor
    assert cast.project.events.latest("id").summary == "required a second factor of approvers"


def test_where_it_is_required_an_approver_without_one_reviews_but_cannot_publish(desk, signed_in):
    Project.objects.update(requires_second_factor=True)
    finding = desk.finding()
    desk.promote(finding)

    def publish():
        fields = {"version": finding.version, "seen": desk.seen(finding)}
        return signed_in("approver").post(f"/findings/{finding.pk}/publish/", fields)

    refused = publish()
    assert (refused.status_code, "requires a second factor" in refused.text) == (403, True)
    assert access_project(desk.cast.approver, "shop").can_review
    give_second_factor(desk.cast.approver)
    publish()
    assert Finding.objects.get().state == "published"


@pytest.mark.parametrize("administrator", [False, True])
def test_an_owner_without_one_cannot_switch_the_demand_off(cast, signed_in, administrator):
    Project.objects.update(requires_second_factor=True)
    cast.owner.is_superuser = administrator
    cast.owner.save()
    assert signed_in("owner").post(SWITCH).status_code == 403
    assert "before you can act as its owner" in signed_in("owner").get("/accounts/").text


def test_the_operator_resets_a_lost_one_and_the_project_records_it(cast):
    give_second_factor(cast.approver)
    lost = with_code("approver", code())
    reset_second_factor(cast.approver)
    assert (who(lost), who(sign_in("approver"))) == ("", "approver")
    assert cast.project.events.latest("id").summary == "reset the second factor of approver"
