import re
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from findings.models.tokens import Token
from findings.projects.actions.members import grant_role
from findings.vocabulary import MemberRole
from tests.support.tokens import bearing, make_token

FINDINGS, PAGE = "/api/v1/projects/shop/findings", "/p/shop/settings/tokens/"


def made_on_the_page(owner, rights="read"):
    page = owner.post(PAGE, {"name": "nightly", "rights": rights, "days": ""})
    return re.search(r"pdk_[\w-]+", page.text)[0]


def test_a_token_is_shown_once_and_only_its_hash_is_stored(signed_in, cast):
    owner = signed_in("owner")
    secret = made_on_the_page(owner)
    assert bearing(secret).get(FINDINGS).status_code == 200
    assert secret not in owner.get(PAGE).text + str([*Token.objects.values(), *cast.project.events.values()])
    assert Token.objects.get().used_at is not None


@pytest.mark.parametrize("rights, held", [("read", "read"), ("import", "import"), ("both", "read and import")])
def test_the_page_gives_the_rights_that_were_chosen(signed_in, rights, held):
    made_on_the_page(signed_in("owner"), rights)
    assert Token.objects.get().rights == held


def test_a_revoked_token_stops_at_once_and_frees_its_name(signed_in):
    owner = signed_in("owner")
    secret = made_on_the_page(owner)
    taken = owner.post(PAGE, {"name": "nightly", "rights": "read"})
    assert (taken.status_code, "has a token called nightly" in taken.text) == (400, True)
    owner.post(PAGE + "revoke/", {"name": "nightly"})
    refusal = bearing(secret).get(FINDINGS)
    assert (refusal.status_code, "was revoked" in refusal.json()["detail"]) == (401, True)
    assert made_on_the_page(owner) != secret


def test_a_token_works_until_it_expires(cast):
    api = bearing(make_token(cast.project, days=2))
    with time_machine.travel(timezone.now() + timedelta(hours=47)):
        assert api.get(FINDINGS).status_code == 200
    with time_machine.travel(timezone.now() + timedelta(hours=49)):
        assert "expired" in api.get(FINDINGS).json()["detail"]


@pytest.mark.parametrize("role", [None, MemberRole.APPROVER])
def test_an_owners_tokens_end_with_their_ownership_and_others_stay(signed_in, cast, role):
    theirs, other = made_on_the_page(signed_in("owner")), make_token(cast.project)
    grant_role(cast.project, cast.colleague, MemberRole.OWNER, by=None)
    grant_role(cast.project, cast.owner, role, by=cast.colleague)
    assert [bearing(each).get(FINDINGS).status_code for each in (theirs, other)] == [401, 200]


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer pdk_unknown", "Basic b3duZXI6eA==", "Bearer é"])
def test_a_missing_or_unknown_token_gets_401(client, cast, header):
    response = client.get(FINDINGS, headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
