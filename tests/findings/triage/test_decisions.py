import pytest

from findings.errors import Forbidden, Refused
from findings.source.pinning import SourceUnavailable
from findings.triage.actions.add_exhibit import add_exhibit
from findings.triage.actions.assign import assign
from findings.triage.actions.comment import comment
from findings.triage.actions.downgrade import downgrade
from findings.triage.actions.reject import reject
from findings.triage.actions.reopen import reopen
from findings.triage.actions.score import score
from findings.triage.actions.strike_exhibit import strike
from findings.triage.actions.undo import undo
from tests.support.desk import ENTRY, VECTOR, exhibit, php
from verifier.report import Lines
from verifier.vocabulary import FailedGate, Role, Severity


@pytest.fixture
def finding(desk):
    return desk.finding()


def test_a_decision_records_the_person_the_reason_and_the_evidence_that_they_saw(desk, finding):
    event = desk.reject(finding)
    assert (event.by, event.reason, event.version) == (desk.cast.reviewer, "It is a constant.", 2)
    assert event.evidence == desk.case(finding).evidence
    assert (finding.state, finding.failed_gate) == ("rejected", "proof")


@pytest.mark.parametrize(("reason", "message"), [(" ", "needs a reason"), ("x" * 200_000, "the limit is")], ids=len)
def test_a_rejection_with_no_reason_or_an_endless_one_stores_nothing(desk, finding, reason, message):
    with pytest.raises(Refused, match=message):
        desk.act(reject, finding, gate=FailedGate.PROOF, reason=reason)
    assert (desk.case(finding).finding.state, desk.case(finding).events) == ("open", [])


def test_a_secret_or_a_nul_in_a_persons_words_is_not_stored(desk, finding):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    reason = comment(finding.pk, by=desk.cast.tester, reason=f"I tried\0 {token}").reason
    assert reason.startswith("I tried")
    assert token not in reason
    assert "\0" not in reason


def test_a_downgrade_goes_strictly_lower_and_keeps_the_state(desk, finding):
    with pytest.raises(Refused, match="High is not below High"):
        desk.act(downgrade, finding, severity=Severity.HIGH, reason="Unlikely.")
    desk.act(downgrade, finding, severity=Severity.MEDIUM, reason="Unlikely.")
    assert (finding.state, finding.severity, finding.claimed_severity) == ("open", "medium", "high")


@pytest.mark.parametrize(
    ("vector", "summary"),
    [
        (VECTOR, "scored it 7.5 (high)"),
        ("CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:N", "scored it 0.0 (info)"),
        ("CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N", "scored it 9.3 (critical)"),
    ],
)
def test_a_score_sets_the_severity_by_the_rubric(desk, finding, vector, summary):
    assert desk.act(score, finding, vector=vector).summary == summary
    assert f"({finding.severity})" in summary


@pytest.mark.parametrize("vector", ["", "high", "CVSS:3.1/AV:N", "CVSS:4.0/AV:Q", "AV:N/AC:L/Au:N/C:P/I:P/A:P"])
def test_what_is_no_vector_is_refused(desk, finding, vector):
    with pytest.raises(Refused, match="vector"):
        desk.act(score, finding, vector=vector)


def test_promoting_again_with_the_same_vector_keeps_a_downgrade(desk, finding):
    desk.promote(finding)
    desk.act(downgrade, finding, severity=Severity.LOW, reason="It needs a setting that is off.")
    desk.promote(finding)
    assert finding.severity == "low"


def test_a_rejected_finding_can_be_reopened(desk, finding):
    desk.reject(finding)
    desk.act(reopen, finding)
    assert (finding.state, finding.failed_gate) == ("open", "")


def test_undo_restores_what_was_before_by_a_new_event(desk, finding):
    desk.promote(finding)
    comment(finding.pk, by=desk.cast.tester, reason="Nice.")
    desk.act(undo, finding)
    assert (finding.state, finding.vector, finding.decided_severity, finding.version) == ("open", "", "", 3)
    assert [event.action for event in desk.case(finding).events] == ["promote", "comment", "undo"]


def test_only_its_author_undoes_a_decision_and_only_once(desk, finding):
    desk.reject(finding)
    with pytest.raises(Forbidden, match="its author"):
        desk.act(undo, finding, "owner")
    desk.act(undo, finding)
    with pytest.raises(Refused, match="latest decision"):
        desk.act(undo, finding)


def test_a_publication_cannot_be_undone(desk, finding):
    desk.publish(finding)
    with pytest.raises(Refused, match="never a publication's"):
        desk.act(undo, finding, "approver")


def test_comments_and_assignments_do_not_make_a_colleagues_page_stale(desk, finding):
    comment(finding.pk, by=desk.cast.tester, reason="Looking.")
    assign(finding.pk, by=desk.cast.reviewer, assignee="tester")
    finding.refresh_from_db()
    assert (finding.version, finding.assignee) == (1, desk.cast.tester)


@pytest.mark.parametrize("name", ["viewer", "outsider", "nobody"])
def test_a_finding_is_assigned_only_to_a_member_who_can_act(desk, finding, name):
    with pytest.raises(Refused, match=f"{name} is not a tester"):
        assign(finding.pk, by=desk.cast.reviewer, assignee=name)


def test_a_struck_exhibit_no_longer_counts_and_can_be_restored(desk):
    finding = desk.finding(exhibit(), exhibit("invented();", role="guard"))
    key = desk.case(finding).stored_exhibits[1].key
    desk.act(strike, finding, key=key)
    assert finding.evidence == "anchored"
    desk.act(strike, finding, key=key, restore=True)
    assert finding.evidence == "refused"


def test_picked_lines_become_an_analysts_exhibit(desk):
    finding = desk.finding(exhibit())
    desk.act(add_exhibit, finding, path="app/run.php", lines=Lines(5, 5), role=Role.ENTRYPOINT)
    added = desk.case(finding).exhibits[0]
    assert (added.supplied, added.exhibit.status, added.exhibit.text) == (True, "anchored", ENTRY)


@pytest.mark.parametrize(
    ("path", "lines", "message"),
    [
        ("app/run.php", Lines(5, 99), "has no lines 5-99"),
        ("app/run.php", Lines(2, 42), "may have 40 lines"),
        ("../outside.php", Lines(1, 1), "not in the pinned source"),
    ],
)
def test_lines_that_cannot_be_an_exhibit_are_refused(desk, path, lines, message):
    desk.write({"app/run.php": php({}, 60), "../outside.php": "<?php\n"})
    with pytest.raises((Refused, SourceUnavailable), match=message):
        desk.act(add_exhibit, desk.finding(exhibit("", 3)), path=path, lines=lines, role=Role.SINK)
