from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import DatabaseError, transaction
from django.utils import timezone

from findings.errors import Forbidden, Refused
from findings.models import Project
from findings.models.runtime import ProbeSet, RuntimeResult
from findings.publishing.gate import blockers
from findings.source.uploads import UploadTooLarge
from findings.triage.actions.undo import undo
from findings.unknowns import artifacts
from findings.unknowns.actions.ask import ask
from findings.unknowns.actions.assign import assign_unknown
from findings.unknowns.actions.dispute_probe import dispute_probe, resolve_dispute, withdraw_dispute
from findings.unknowns.runtime_results import runtime_record
from findings.upkeep.audit import audit_project
from tests.support.desk import claim
from tests.support.forms import seen
from tests.support.runtime import BY_HAND, OVER_HTTP, freeze, open_test, probe, record, runner_output
from verifier.errors import BadInput
from verifier.probes.vocabulary import EvidenceClass

SHOWN = ("reproduced", "reproduced", "control_held")


def names(desk, finding):
    return {each.name for each in blockers(desk.case(finding), desk.cast.approver)} - {"not_promoted", "no_score"}


def test_a_verdict_opens_a_test_that_carries_the_missing_preconditions_and_blocks_the_gate(desk):
    finding, test = open_test(desk)
    assert (test.is_test, test.missing_preconditions, names(desk, finding)) == (
        True,
        ["Guests are let in."],
        {"test_open"},
    )


def test_asking_waits_for_the_open_test_and_its_result_returns_the_finding(desk):
    finding, test = open_test(desk)
    desk.act(ask, finding)
    assert (finding.state, finding.unknowns.count()) == ("waiting", 1)
    record(desk, test, "inconclusive")
    assert (desk.case(finding).finding.state, audit_project(desk.project)) == ("open", [])


def test_undoing_a_request_withdraws_its_test(desk):
    finding = desk.finding()
    desk.act(ask, finding)
    desk.act(undo, finding)
    assert (finding.state, finding.unknowns.get().state, names(desk, finding)) == ("open", "superseded", set())


def test_whoever_promoted_a_claim_does_not_test_it_unless_the_project_works_alone(desk):
    finding, test = open_test(desk)
    desk.promote(finding)
    with pytest.raises(Refused, match="reviewer promoted this claim"):
        assign_unknown(test.pk, by=desk.cast.colleague, assignee="reviewer", **seen(test))
    with pytest.raises(Forbidden, match="reviewer promoted this claim"):
        record(desk, test, "reproduced", by="reviewer")
    Project.objects.update(works_alone=True)
    result = record(desk, test, "reproduced", by="reviewer")
    assert result.cautions == ["The tester also promoted the claim: the project works alone."]


def test_only_a_reviewer_assigns_and_only_the_assignee_then_tests(desk):
    _, test = open_test(desk)
    with pytest.raises(Forbidden):
        assign_unknown(test.pk, by=desk.cast.tester, assignee="tester", **seen(test))
    with pytest.raises(Refused, match="viewer is not a tester"):
        assign_unknown(test.pk, by=desk.cast.reviewer, assignee="viewer", **seen(test))
    with pytest.raises(Refused, match="has passed"):
        assign_unknown(
            test.pk, by=desk.cast.reviewer, assignee="tester", due=timezone.localdate() - timedelta(1), **seen(test)
        )
    assign_unknown(test.pk, by=desk.cast.reviewer, assignee="tester", due=timezone.localdate(), **seen(test))
    with pytest.raises(Forbidden, match="assigned to tester"):
        freeze(desk, test, by="colleague")
    freeze(desk, test)
    assert test.probes_digest


@pytest.mark.parametrize(
    ("probes", "refusal"),
    [
        ([probe(1, "claim")], "At least half"),
        ([probe(1, "edge"), probe(2, "cost")], "No probe tests the claim"),
        ([*BY_HAND, probe(4, "edge", path="/?q=CANARY-1", reproduced_if="CANARY-1")], "Probe 4"),
        (
            [*BY_HAND, probe(4, "edge", path="/", headers={"Cookie": "s=" + "a1" * 16}, reproduced_if="X-1")],
            "credential",
        ),
    ],
)
def test_probes_that_could_not_show_the_boundary_are_not_frozen(desk, probes, refusal):
    _, test = open_test(desk)
    with pytest.raises(Refused, match=refusal):
        freeze(desk, test, probes)
    assert not ProbeSet.objects.exists()


def test_nobody_edits_a_frozen_probe_or_a_result(desk):
    _, test = open_test(desk)
    freeze(desk, test)
    with pytest.raises(Refused, match="frozen already"):
        freeze(desk, test, OVER_HTTP)
    record(desk, test, *SHOWN)
    for change in (lambda: ProbeSet.objects.update(content=[]), lambda: RuntimeResult.objects.update(why="")):
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
            change()


@pytest.mark.parametrize(
    ("seen", "outcome", "blocking"),
    [
        (("reproduced", "reproduced", "control_held"), "reproduced", set()),
        (("reproduced", "reproduced", "reproduced"), "inconclusive", {"test_open"}),
        (("control_held", "reproduced", "control_held"), "control_held", {"control_held"}),
        (("control_held", "control_held", "control_held"), "inconclusive", {"test_open"}),
        (("inconclusive", "reproduced", "control_held"), "inconclusive", {"test_open"}),
    ],
)
def test_the_outcome_follows_from_the_probes_and_only_reproduced_confirms(desk, seen, outcome, blocking):
    finding, test = open_test(desk)
    freeze(desk, test)
    assert record(desk, test, *seen).outcome == outcome
    assert (runtime_record(desk.case(finding)).confirmed, names(desk, finding)) == (outcome == "reproduced", blocking)


def test_a_later_result_adds_to_the_record_and_flags_the_publication(desk):
    finding, test = open_test(desk)
    freeze(desk, test)
    record(desk, test, *SHOWN)
    desk.publish(finding)
    record(desk, test, "control_held", "reproduced", by="colleague")
    case = desk.case(finding)
    assert [note.outcome for note in runtime_record(case).results] == ["reproduced", "control_held"]
    assert (case.finding.state, case.finding.flag, audit_project(desk.project)) == ("published", "test_result", [])


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"not_checked": " "}, "what was not checked"),
        ({"environment": ""}, "needs its environment"),
        ({"evidence_class": EvidenceClass.SENSOR}, "what the sensor recorded"),
        ({"digest": "stale"}, "probes changed"),
    ],
)
def test_a_result_that_lacks_a_part_is_refused(desk, fields, refusal):
    _, test = open_test(desk)
    with pytest.raises(Refused, match=refusal):
        record(desk, test, "reproduced", **fields)
    assert not RuntimeResult.objects.exists()


def test_an_artifact_may_have_25_mb_and_no_more(desk):
    _, test = open_test(desk)
    assert artifacts.ARTIFACT_BYTES == 25 * 2**20
    with pytest.raises(UploadTooLarge, match="larger than the limit"):
        record(desk, test, "reproduced", files=[ContentFile(bytes(artifacts.ARTIFACT_BYTES + 1), "big.bin")])
    result = record(desk, test, "reproduced", files=[ContentFile(bytes(artifacts.ARTIFACT_BYTES), "big.bin")])
    assert result.artifacts[0]["size"] == artifacts.ARTIFACT_BYTES


def test_the_runners_output_counts_once_for_its_own_probes_and_never_as_a_sensors(desk):
    _, test = open_test(desk)
    freeze(desk, test, OVER_HTTP)

    def upload(digest=test.probes_digest, **fields):
        return record(desk, test, output=runner_output(digest, "control_held", "reproduced"), **fields)

    with pytest.raises(BadInput, match="other probes"):
        upload("0" * 64)
    with pytest.raises(Refused, match="never a sensor's"):
        upload(evidence_class=EvidenceClass.SENSOR)
    assert upload().outcome == "control_held"
    with pytest.raises(Refused, match="already"):
        upload()


def test_an_upheld_dispute_sets_the_probes_and_their_results_aside(desk):
    finding, test = open_test(desk)
    freeze(desk, test, by="colleague")
    record(desk, test, *SHOWN, by="colleague")
    dispute = dispute_probe(
        test.pk, by=desk.cast.approver, probe=1, reason="It looks for the wrong thing.", **seen(test)
    )
    for party in (desk.cast.colleague, desk.cast.approver, desk.cast.tester):
        with pytest.raises(Forbidden):
            resolve_dispute(test.pk, by=party, dispute=dispute.pk, upheld=True, reason="Yes.", **seen(test))
    resolve_dispute(test.pk, by=desk.cast.reviewer, dispute=dispute.pk, upheld=True, reason="Yes.", **seen(test))
    runtime = runtime_record(desk.case(finding))
    assert (runtime.confirmed, runtime.open, [note.counts for note in runtime.results]) == (False, True, [False])
    with pytest.raises(Refused, match="set aside"):
        freeze(desk, test, by="colleague")
    freeze(desk, test, OVER_HTTP, by="colleague")


@pytest.mark.parametrize(
    ("claimed", "confirmed", "blocking"), [("reproduced", True, set()), ("control_held", False, {"control_held"})]
)
def test_a_result_under_dispute_confirms_nothing_and_lifts_no_blocker(desk, claimed, confirmed, blocking):
    def standing():
        return runtime_record(desk.case(finding)).confirmed, names(desk, finding)

    finding, test = open_test(desk)
    freeze(desk, test)
    record(desk, test, claimed, *SHOWN[1:])
    dispute = dispute_probe(test.pk, by=desk.cast.colleague, probe=1, reason="Too wide.", **seen(test))
    assert standing() == (False, blocking | {"test_open"})
    resolve_dispute(test.pk, by=desk.cast.reviewer, dispute=dispute.pk, upheld=False, reason="No.", **seen(test))
    assert standing() == (confirmed, blocking)


def test_only_the_disputer_withdraws(desk):
    _, test = open_test(desk)
    freeze(desk, test)
    dispute = dispute_probe(test.pk, by=desk.cast.colleague, probe=2, reason="Too wide.", **seen(test))
    with pytest.raises(Forbidden):
        withdraw_dispute(test.pk, by=desk.cast.owner, dispute=dispute.pk, **seen(test))
    withdraw_dispute(test.pk, by=desk.cast.colleague, dispute=dispute.pk, **seen(test))
    test.refresh_from_db()
    assert (test.disputed, bool(test.probes_digest)) == (False, True)


def test_a_rescan_keeps_a_test_that_somebody_works_on(desk):
    finding, test = open_test(desk)
    freeze(desk, test)
    verdicts = [{"verifier": {"name": "sceptic"}, "verdicts": [{"discovery": "D1", "verdict": "supported"}]}]
    desk.scan(claim(), verifications=verdicts)
    assert list(finding.unknowns.values_list("pk", "state", "lapsed")) == [(test.pk, "open", True)]


def test_whoever_promoted_a_claim_cannot_argue_its_test_either(desk):
    finding, test = open_test(desk)
    desk.promote(finding)
    with pytest.raises(Forbidden, match="reviewer promoted this claim"):
        record(desk, test, "argued", by="reviewer", notes="Fine.")
    record(desk, test, "argued", by="colleague", notes="Nothing registers it.")
    assert test.results.get().outcome == "argued"


def test_nothing_is_confirmed_while_a_must_not_trigger_probe_is_left_blank(desk):
    _, test = open_test(desk)
    freeze(desk, test)
    with pytest.raises(Refused, match="Probe 3 could overturn this"):
        record(desk, test, "reproduced", "reproduced")
