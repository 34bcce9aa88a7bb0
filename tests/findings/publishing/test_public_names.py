"""Publications name people by a public name or a role, and their digests can be checked all the same."""

import json

import pgtrigger
import pytest
from django.test import Client

from findings.models import Project, Publication
from findings.projects.public_names import PublicNames
from findings.publishing.actions.correct import correct
from findings.upkeep.audit import audit_project
from reviewapp.exporting import FORMATS
from tests.findings.publishing.disclosing import record_disclosure
from tests.support.publishing import check, exported
from tests.support.runtime import open_test, record
from verifier.published_advisory import digest_of_content

ROUTES = ["", "feed.xml", "1/", "1/html", "1/markdown", "1/json", "1/osv"]


@pytest.fixture(autouse=True)
def _addresses_as_user_names(desk):
    Project.objects.update(is_public=True)
    for person in (desk.cast.tester, desk.cast.reviewer, desk.cast.approver):
        person.username += "@corp.test"
        person.save()


def publish_tested(desk):
    finding, test = open_test(desk)
    record(desk, test, "reproduced")
    return desk.publish(finding)


def amend_and_correct(desk, finding):
    record_disclosure(desk, finding, "approver", cve="CVE-2026-1111")
    record_disclosure(desk, finding, "approver", fixed_in="2.0")
    desk.act(correct, finding, "approver", reason="It was wrong.")


def public(route):
    return Client().get(f"/advisories/shop/{route}").getvalue().decode()


def everything(desk):
    return "".join([*map(public, ROUTES), *(exported(desk, name, published=True) for name in FORMATS)])


def test_without_a_public_name_a_person_appears_by_their_role(desk):
    amend_and_correct(desk, publish_tested(desk).finding)
    assert "corp.test" not in everything(desk)
    for words in ("a tester, ", "a reviewer, ", "an approver, ", "by an approver: CVE id", "by an approver.</b>"):
        assert words in public("1/")


def test_a_chosen_name_is_printed_and_a_later_choice_changes_nothing_that_is_published(desk, signed_in):
    for role in ("tester", "reviewer", "approver"):
        signed_in(role).post("/accounts/public-name/", {"public_name": f" The {role} Kim "})
    assert 'value="The tester Kim"' in signed_in("tester").get("/accounts/").text
    amend_and_correct(desk, publish_tested(desk).finding)
    before = list(map(public, ROUTES))
    assert [public("1/").count(f"The {role} Kim") for role in ("tester", "reviewer", "approver")] == [1, 1, 4]
    signed_in("approver").post("/accounts/public-name/", {"public_name": "Another"})
    assert list(map(public, ROUTES)) == before
    assert signed_in("approver").post("/accounts/public-name/", {"public_name": "x" * 101}).status_code == 400


@pytest.mark.parametrize(
    "name", ["{other}", " {upper} ", "an approver", "A  Tester", "a re\u00adviewer", "\uff41 tester"]
)
def test_a_public_name_is_neither_a_role_nor_another_persons_user_name(desk, signed_in, name):
    client, own, other = signed_in("reviewer"), desk.cast.reviewer.username, desk.cast.approver.username
    client.post("/accounts/public-name/", {"public_name": own})
    refused = client.post("/accounts/public-name/", {"public_name": name.format(other=other, upper=other.upper())})
    assert (refused.status_code, PublicNames().of(own, "")) == (400, own)


def test_a_publication_that_froze_user_names_gives_away_neither_them_nor_their_digest(desk, signed_in):
    publication = publish_tested(desk)
    old = publication.content | {"promoted_by": "reviewer@corp.test", "approved_by": "approver@corp.test"}
    old["results"][0]["tester"] = "tester@corp.test"
    del old["names_are_public"]
    with pgtrigger.ignore():
        Publication.objects.update(content=old, digest=digest_of_content(old))
    amend_and_correct(desk, publication.finding)
    stored = [digest_of_content(old), *publication.amendments.values_list("digest", flat=True)]
    shown = everything(desk)
    assert [words for words in ("corp.test", *stored) if words in shown] == []
    assert stored[0] in signed_in("viewer").get("/p/shop/publications/1/").text
    result, download = check(desk, public("1/json")), json.loads(public("1/json"))["findings"][0]["publication"]
    assert (result.exit_code, audit_project(desk.project)) == (0, [])
    for each in (download, *download["amendments"]):
        assert (each["digest"] in result.stdout, each["digest"] in public("1/")) == (True, True)
    with pgtrigger.ignore():
        Publication.objects.update(content=old | {"fix": "Tampered with."})
    assert check(desk, public("1/json")).exit_code == 2


def test_check_refuses_an_amendment_that_was_changed_or_cut_out(desk):
    amend_and_correct(desk, desk.publish(desk.finding()).finding)
    text = public("1/json")
    assert check(desk, text).stdout.count("fits its digest") == 3

    def without(place):
        document = json.loads(text)
        del document["findings"][0]["publication"]["amendments"][place]
        return json.dumps(document)

    for altered, cause in (
        (text.replace('"2.0"', '"1.0"'), "amendment 2 does not fit its digest"),
        (text.replace('"2.0"', '"1.0"', 1), "its disclosure is not"),
        (without(0), "amendment 2 does not follow"),
        (without(1), "its disclosure is not"),
    ):
        result = check(desk, altered)
        assert (result.exit_code, cause in result.stderr) == (2, True), cause
