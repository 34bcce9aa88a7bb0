from datetime import timedelta

import pytest
from django.db import DatabaseError, transaction
from django.utils import timezone

from findings.access import access_project
from findings.errors import Forbidden, NotFound, Refused, StaleVersion
from findings.models import Correction, Publication
from findings.projects.actions.profiles import allow_projects
from findings.projects.actions.projects import create_project, work_alone
from findings.publishing.actions.correct import correct
from findings.publishing.actions.correct_many import correct_many
from findings.publishing.actions.publish import AdvisoryChanged, PublicationBlocked
from findings.publishing.actions.retract import retract
from findings.publishing.advisory import draft_advisory, recomputed_digest
from findings.publishing.publication_queries import produced_by
from findings.triage.actions.reopen import reopen
from findings.triage.actions.undo import undo
from findings.vocabulary import CorrectionKind
from tests.findings.publishing.disclosing import embargo, record_disclosure
from tests.support.desk import claim, exhibit
from tests.support.publishing import ALONE, LOW, edit, loaded, publish_many
from verifier.published_advisory import digest_of_content

TODAY = timezone.localdate()


def test_an_edit_is_what_gets_frozen_and_a_later_run_changes_nothing(desk):
    finding = desk.finding()
    edit(desk, finding, title="Anyone runs commands", steps=("Open the page.",))
    publication = desk.publish(finding)
    desk.scan(claim(claim="Reworded."))
    [exported] = loaded(desk, "json", published=True)["findings"]
    assert (exported["title"], exported["claim"]) == ("Anyone runs commands", "")
    assert exported["publication"]["advisory"]["steps"] == ["Open the page."]
    assert exported["publication"]["digest"] == publication.digest


def test_an_undone_edit_gives_the_claim_back(desk):
    finding = desk.finding()
    edit(desk, finding, title="Mine")
    desk.act(undo, finding)
    assert draft_advisory(desk.case(finding)).title == "A command is built from input"


def test_the_last_editor_cannot_approve_and_saving_the_same_words_does_not_change_who_that_is(desk):
    finding = desk.finding()
    desk.promote(finding)
    edit(desk, finding, "approver", title="Mine")
    with pytest.raises(Refused, match="Nothing was changed"):
        edit(desk, finding, "reviewer", title="Mine ")
    with pytest.raises(PublicationBlocked, match="last to edit"):
        desk.approve(finding)
    assert desk.approve(finding, "owner").data["publication"] == 1


def test_a_secret_typed_into_an_advisory_is_masked(desk):
    finding, token = desk.finding(), "ghp_" + "a1B2" * 9
    edit(desk, finding, proof=f"curl -H 'Authorization: token {token}'", steps=(f"Use {token}",))
    assert token not in str(finding.events.last().data)


def test_a_tester_cannot_edit_and_nobody_edits_a_publication(desk):
    finding = desk.finding()
    with pytest.raises(Forbidden):
        edit(desk, finding, "tester", title="Mine")
    desk.publish(finding)
    with pytest.raises(Refused, match="published"):
        edit(desk, finding, "owner", title="Mine")


def test_an_advisory_that_a_run_reworded_after_it_was_read_is_not_published(desk):
    finding = desk.finding()
    desk.promote(finding)
    seen = desk.seen(finding)
    desk.scan(claim(preconditions=["Only on Tuesdays."]))
    with pytest.raises(AdvisoryChanged):
        desk.approve(finding, seen=seen)
    desk.approve(finding)
    assert finding.state == "published"


def test_an_empty_digest_publishes_nothing(desk):
    finding = desk.finding()
    desk.promote(finding)
    with pytest.raises(AdvisoryChanged):
        desk.approve(finding, seen="")


def test_a_waiver_needs_a_reason_and_is_frozen_with_it(desk):
    finding = desk.finding(exhibit())
    with pytest.raises(PublicationBlocked, match="evidence is incomplete"):
        desk.publish(finding, waivers={"not_alone": " "})
    assert [w["reason"] for w in desk.publish(finding, waivers=ALONE).content["waivers"]] == ["It is a constant."]


def test_working_alone_is_printed(desk):
    finding = desk.finding()
    work_alone(access_project(desk.cast.owner, "shop"), alone=True, reason="It is only me.")
    desk.promote(finding, "owner")
    desk.approve(finding, "owner")
    assert "switched the second person off" in finding.publications.get().content["remarks"][0]


def test_each_project_numbers_its_own_publications(desk):
    assert [each.number for each in publish_many(desk, 2)] == [1, 2]
    allow_projects(desk.cast.reviewer, allowed=True)
    desk.project = create_project("other", by=desk.cast.reviewer)
    desk.project.memberships.create(user=desk.cast.approver, role="approver")
    assert desk.publish(desk.finding()).number == 1


def test_the_stored_digest_can_be_recomputed_and_the_text_cannot_be_changed(desk):
    desk.publish(desk.finding())
    publication = Publication.objects.get()
    assert recomputed_digest(publication) == publication.digest
    publication.content["severity"] = "low"
    assert recomputed_digest(publication) != publication.digest
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        publication.save()


def test_corrections_and_a_retraction_share_one_numbering_and_a_republication_starts_anew(desk):
    finding = desk.finding()
    first = desk.publish(finding)
    desk.act(correct, finding, "approver", reason="It needs an account.", vector=LOW)
    assert (finding.state, finding.severity) == ("published", "low")
    desk.act(retract, finding, "approver", reason="It is test code.")
    desk.act(reopen, finding)
    assert desk.publish(finding).number == 2
    assert list(first.corrections.order_by("number").values_list("number", "kind")) == [
        (1, "correction"),
        (2, "retraction"),
    ]
    states = {
        each["publication"]["number"]: (each["state"], each["severity"])
        for each in loaded(desk, "json", published=True)["findings"]
    }
    assert states == {1: ("retracted", "low"), 2: ("published", "high")}


@pytest.mark.parametrize("action", [correct, retract])
def test_only_an_approver_with_a_reason_corrects_or_retracts(desk, action):
    finding = desk.publish(desk.finding()).finding
    with pytest.raises(Forbidden):
        desk.act(action, finding, "reviewer", reason="Wrong.")
    with pytest.raises(Refused, match="needs"):
        desk.act(action, finding, "approver", reason=" ")
    assert not Correction.objects.exists()


def test_a_run_and_a_tool_version_each_know_what_they_produced(desk):
    def published(scope, version):
        desk.scan(claim(), scope=scope, tool={"name": "tiny", "version": version})
        return desk.publish(desk.project.findings.get(scope=scope)).number

    assert [published("a", "1"), published("b", "1"), published("c", "2")] == [1, 2, 3]
    run = desk.project.runs.get(scope="a")
    assert [each.number for each in produced_by(run, whole_version=False)] == [1]
    assert sorted(each.number for each in produced_by(run, whole_version=True)) == [1, 2]


def test_one_correction_for_many_lands_on_all_or_on_none(desk):
    versions = {each.finding_id: each.finding.version for each in publish_many(desk, 2)}
    access, kind = access_project(desk.cast.approver, "shop"), CorrectionKind.CORRECTION
    with pytest.raises(StaleVersion):
        correct_many(access, versions | {max(versions): 1}, kind=kind, reason="Lines were off.")
    with pytest.raises(NotFound):
        correct_many(access, versions | {max(versions) + 1: 1}, kind=kind, reason="Lines were off.")
    assert not Correction.objects.exists()
    correct_many(access, versions, kind=kind, reason="Lines were off.")
    assert Correction.objects.filter(text="Lines were off.", number=1).count() == 2


@pytest.mark.parametrize(
    ("given", "refusal"),
    [
        ({"sent_on": TODAY + timedelta(days=3)}, "Record what has happened"),
        ({"sent_on": TODAY, "acknowledged_on": TODAY - timedelta(days=1)}, "before it was sent"),
        ({"cve": "2026-1"}, "no CVE id"),
    ],
)
def test_an_impossible_disclosure_is_refused(desk, given, refusal):
    with pytest.raises(Refused, match=refusal):
        record_disclosure(desk, desk.finding(), **given)


def test_a_disclosure_goes_on_the_timeline_and_breaks_no_digest(desk):
    publication = desk.publish(desk.finding())
    event = record_disclosure(
        desk, publication.finding, "approver", sent_on=TODAY, acknowledged_on=TODAY, cve="cve-2026-12345"
    )
    assert event.summary == f"recorded the disclosure: sent {TODAY}, acknowledged {TODAY}, CVE id CVE-2026-12345"
    [exported] = loaded(desk, "json", published=True)["findings"]
    assert exported["cve"] == "CVE-2026-12345"
    assert digest_of_content(exported["publication"]["advisory"]) == publication.digest


def test_an_embargo_takes_an_approver_and_a_day_to_come(desk):
    finding, tomorrow = desk.finding(), TODAY + timedelta(days=1)
    with pytest.raises(Forbidden):
        embargo(desk, finding, tomorrow, "reviewer")
    with pytest.raises(Refused, match="hold nothing back"):
        desk.publish(finding, embargo_until=TODAY)
    assert not Publication.objects.exists()
    assert embargo(desk, finding, tomorrow).summary == f"set an embargo until {tomorrow}"
