import json

import pgtrigger
import pytest
from django.db import DatabaseError
from django.test import Client

from findings.access import access_project
from findings.errors import ChangedMeanwhile, Forbidden, Refused
from findings.merging.actions.merge import merge
from findings.models import Project
from findings.models.advisories import Disclosure
from findings.models.publications import Amendment
from findings.publishing.actions.retract import retract
from findings.publishing.amendments import disclosures_of
from findings.publishing.editable_disclosure import EditableDisclosure
from findings.publishing.public_content import PublicDisclosure
from findings.publishing.publication_queries import DISCLOSURE
from findings.triage.actions.dispute import dispute
from findings.triage.actions.reopen import reopen
from findings.upkeep.actions.purge_text import purge_text
from findings.upkeep.audit import audit_project
from reviewapp.pages.publishing.forms import DisclosureForm, EmbargoForm
from tests.findings.publishing.disclosing import days_ahead, embargo, record_disclosure
from tests.support.forms import Person
from tests.support.publishing import ALONE
from verifier.published_advisory import digest_of_content

FIRST, SECOND = "CVE-2026-1111", "CVE-2026-2222"
ROUTES = ["", "feed.xml", "1/", "1/html", "1/markdown", "1/json", "1/osv"]


@pytest.fixture(autouse=True)
def _opened(desk):
    Project.objects.update(is_public=True)


def public(route):
    response = Client().get(f"/advisories/shop/{route}")
    return response.status_code, response.getvalue().decode()


def everything_public():
    return [public(route) for route in ROUTES]


def test_a_publications_digest_covers_the_disclosure_and_embargo_that_the_approver_gave(desk):
    finding = desk.finding()
    record_disclosure(desk, finding, cve=FIRST)
    publication = desk.publish(finding, embargo_until=days_ahead(3))
    assert disclosures_of(publication) == [PublicDisclosure(cve=FIRST, embargo_until=days_ahead(3))]
    assert digest_of_content(publication.content) == publication.digest


def test_nothing_public_reads_the_findings_own_row(desk):
    finding = desk.finding()
    record_disclosure(desk, finding, cve=FIRST)
    desk.publish(finding)
    before = everything_public()
    Disclosure.objects.update(cve=SECOND, fixed_in="9", fixed_on=days_ahead(0), embargo_until=days_ahead(3))
    assert everything_public() == before
    record_disclosure(desk, finding, "approver", sent_on=days_ahead(0))
    assert disclosures_of(finding.publications.get())[-1] == PublicDisclosure(cve=FIRST, sent_on=days_ahead(0))


@pytest.mark.parametrize("reopened", [True, False])
def test_a_retracted_publication_stays_as_it_was(desk, reopened):
    finding = desk.finding()
    record_disclosure(desk, finding, cve=FIRST)
    desk.publish(finding)
    desk.act(retract, finding, "approver", reason="The wrong flaw.")
    before = everything_public()
    if reopened:
        desk.act(reopen, finding)
    record_disclosure(desk, finding, cve=SECOND, fixed_in="2.0")
    embargo(desk, finding, days_ahead(3))
    if reopened:
        assert disclosures_of(desk.publish(finding))[-1].cve == SECOND
        record_disclosure(desk, finding, "approver", fixed_in="2.1")
    assert everything_public() == before
    assert (FIRST in public("1/")[1], public("2/")[0]) == (True, 404)


def test_a_retracted_publication_under_embargo_is_held_as_long_as_its_reopened_finding_and_never_less(desk):
    finding = desk.finding()
    old = desk.publish(finding, embargo_until=days_ahead(3))
    desk.act(retract, finding, "approver", reason="The wrong version.")
    embargo(desk, finding, days_ahead(2))
    desk.act(reopen, finding)
    for until in (days_ahead(9), days_ahead(5), None):
        embargo(desk, finding, until)
    assert [each.embargo_until for each in disclosures_of(old)] == [days_ahead(3), days_ahead(2), days_ahead(9)]


def test_each_change_is_appended_and_printed_with_a_digest_that_names_the_one_before(desk):
    publication = desk.publish(desk.finding(), embargo_until=days_ahead(3))
    record_disclosure(desk, publication.finding, "approver", cve=FIRST)
    assert public("1/")[0] == 404
    embargo(desk, publication.finding, None)
    first, second = json.loads(public("1/json")[1])["findings"][0]["publication"]["amendments"]
    assert [each["amendment"]["basis"] for each in (first, second)] == [publication.digest, first["digest"]]
    assert digest_of_content(second["amendment"]) == second["digest"]
    for route in ROUTES[1:5]:
        assert [f"by an approver: CVE id {FIRST}." in public(route)[1], second["digest"] in public(route)[1]] == [1, 1]
    in_sql = desk.project.publications.values_list(DISCLOSURE, flat=True).get()
    assert PublicDisclosure.of(in_sql) == disclosures_of(publication)[-1] == PublicDisclosure(cve=FIRST)
    with pytest.raises(DatabaseError, match="append-only"):
        Amendment.objects.update(digest="")


def test_a_reviewer_amends_nothing_also_during_a_dispute_or_through_a_merged_finding(desk):
    head, merged = desk.many(2)
    desk.act(merge, merged, other=head.pk)
    desk.publish(head, waivers=ALONE)
    desk.act(dispute, head, "tester", reason="Is it?")
    for finding, refusal in ((head, Forbidden), (merged, Refused)):
        with pytest.raises(refusal):
            record_disclosure(desk, finding, sent_on=days_ahead(0))
    with pytest.raises(Refused, match=f"merged into #{head.pk}. Decide there"):
        embargo(desk, merged, days_ahead(3))
    assert not Amendment.objects.exists()


def test_the_form_says_beforehand_that_it_publishes(desk, signed_in):
    finding, approver = desk.finding(), signed_in("approver")
    address, warning = f"/findings/{finding.pk}/disclosure/", "What is saved here is published."
    assert warning not in approver.get(address).text
    desk.publish(finding)
    assert [warning in approver.get(address).text, "An approver amends" in signed_in("reviewer").get(address).text] == [
        True,
        True,
    ]


@pytest.mark.parametrize(("action", "typed"), [("disclosure", {"cve": FIRST}), ("embargo", {"until": days_ahead(3)})])
def test_a_form_that_was_opened_before_the_publication_amends_nothing_until_it_is_sent_again(desk, action, typed):
    finding, person = desk.finding(), Person(desk.cast.owner)
    early = next(form for form in person.forms(f"/findings/{finding.pk}/disclosure/") if form.action == action)
    desk.publish(finding)
    early.values |= typed
    refused = early.send()
    assert (refused.status_code, "is published." in refused.text, Amendment.objects.count()) == (409, True, 0)
    again = next(form for form in person.forms_in(refused, early.address) if form.action == action)
    assert (again.send().status_code, Amendment.objects.count()) == (302, 1)


def test_the_actions_themselves_refuse_what_changed_after_it_was_shown(desk):
    finding = desk.finding()
    opened = EditableDisclosure(finding)
    dates, held = DisclosureForm(current=opened.dates_shown).shown, EmbargoForm(current=opened.embargo_shown).shown
    record_disclosure(desk, finding, seen=dates, cve=FIRST)
    embargo(desk, finding, days_ahead(9), seen=held)
    with pytest.raises(ChangedMeanwhile):
        record_disclosure(desk, finding, seen=dates, cve=SECOND)
    with pytest.raises(ChangedMeanwhile):
        embargo(desk, finding, None, seen=held)


def test_a_purge_masks_an_amendment_and_breaks_no_digest(desk):
    finding, leak = desk.publish(desk.finding()).finding, "otter-lamp-41"
    record_disclosure(desk, finding, "approver", fixed_in=leak)
    left = purge_text(access_project(desk.cast.owner, "shop"), text=leak, reason="It leaked.")
    record_disclosure(desk, finding, "approver", cve=FIRST)
    assert [(place.name, place.masked_when_shown) for place in left] == [("amendments", True)]
    assert [leak in str(each.content) for each in Amendment.objects.all()] == [True, False]
    assert [text for _, text in everything_public() if leak in text] == []
    assert audit_project(desk.project) == []


def test_the_audit_names_an_amendment_that_was_edited_and_one_whose_predecessor_is_gone(desk):
    finding = desk.publish(desk.finding()).finding
    for version in "123":
        record_disclosure(desk, finding, "approver", fixed_in=version)
    with pgtrigger.ignore():
        Amendment.objects.filter(number=1).delete()
        Amendment.objects.filter(number=3).update(content={})
    assert [(each.name, each.field) for each in audit_project(desk.project)] == [
        ("2 of publication 1", "the digest before it"),
        ("3 of publication 1", "digest"),
    ]
