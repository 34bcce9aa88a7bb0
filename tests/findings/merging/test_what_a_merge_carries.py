from datetime import date, timedelta
from importlib import import_module

import pytest
from django.db import connection
from django.utils import timezone

from findings.errors import Refused, StaleVersion
from findings.importing.ci_builds import build_result
from findings.importing.options import ImportOptions
from findings.ledger.append import NewEvent, append_event
from findings.merging.actions.merge import UnseenConflicts, merge
from findings.merging.actions.split import split
from findings.merging.plan import MergePlan
from findings.models import Finding
from findings.models.events import FindingFields
from findings.publishing.gate import blockers
from findings.publishing.public_content import draft_content
from findings.remediation.actions.accept_risk import accept_risk
from findings.remediation.actions.plan_fix import plan_fix
from findings.remediation.actions.record_fix import record_fix
from findings.triage.actions.assign import assign
from findings.triage.actions.dispute import dispute
from findings.triage.actions.downgrade import downgrade
from findings.triage.actions.reject import reject
from findings.triage.actions.undo import undo
from findings.unknowns.actions.ask import ask
from findings.unknowns.listing import UnknownFilter, matching
from findings.upkeep.audit import audit_project
from findings.vocabulary import Action
from reviewapp.backups.upgrade import rebuild_inboxes
from tests.findings.publishing.disclosing import embargo
from tests.support.desk import ENTRY, SINK, claim, exhibit, php
from tests.support.queues import muting
from tests.support.runtime import freeze, record
from verifier.vocabulary import FailedGate, Severity

pytestmark = pytest.mark.slow

OTHER = {"name": "other"}
DUE = date(2027, 3, 31)


@pytest.fixture
def twins(desk):
    """The one to keep, and its twin of another tool. Whatever a test does to them leaves the audit clean."""
    kept = desk.finding()
    desk.scan(claim(), tool=OTHER)
    yield kept, desk.project.findings.latest("id")
    assert list(audit_project(desk.project)) == []


def plan(desk, twin, kept):
    return MergePlan(desk.case(twin), desk.case(kept))


def merge_as_read(desk, twin, kept):
    desk.act(merge, twin, other=kept.pk, seen=plan(desk, twin, kept).digest)
    kept.refresh_from_db()


def blocked_by(desk, finding):
    return [each.name for each in blockers(desk.case(finding), desk.cast.approver)]


def in_days(days):
    return timezone.localdate() + timedelta(days)


def test_a_promotion_is_not_buried_under_a_rejection_and_the_conflict_is_shown_first(desk, twins):
    kept, twin = twins
    desk.reject(kept, "colleague")
    desk.promote(twin)
    with pytest.raises(UnseenConflicts):
        desk.act(merge, twin, other=kept.pk)
    (conflict,) = plan(desk, twin, kept).conflicts
    assert (
        f"#{twin.pk} is promoted by reviewer, and #{kept.pk} is rejected (not shown by the code) by colleague"
        in conflict
    )
    merge_as_read(desk, twin, kept)
    assert (kept.state, kept.failed_gate, kept.vector) == ("promoted", "", twin.vector)
    assert blocked_by(desk, kept) == ["changed_since_promotion"]
    for finding in twins:
        with pytest.raises(Refused, match="can be undone"):
            desk.act(undo, finding)
    assert desk.publish(kept)


def test_a_plan_that_changed_after_it_was_read_merges_nothing(desk, twins):
    kept, twin = twins
    desk.promote(kept)
    seen = plan(desk, twin, kept).digest
    desk.reject(kept)
    with pytest.raises(UnseenConflicts):
        desk.act(merge, twin, other=kept.pk, seen=seen)


def test_a_decision_that_was_typed_before_the_merge_is_stale(desk, twins):
    kept, twin = twins
    merge_as_read(desk, twin, kept)
    with pytest.raises(StaleVersion):
        reject(kept.pk, by=desk.cast.colleague, version=1, gate=FailedGate.PROOF, reason="No.")


def test_undoing_a_split_cannot_bury_what_was_decided_since(desk, twins):
    kept, twin = twins
    merge_as_read(desk, twin, kept)
    desk.act(split, twin, other=kept.pk)
    desk.reject(kept)
    with pytest.raises(Refused, match="Merge them again"):
        desk.act(undo, twin)


def test_nothing_is_merged_into_a_dispute_whose_end_could_bury_it(desk, twins):
    kept, twin = twins
    desk.act(dispute, kept, reason="No.")
    with pytest.raises(Refused, match="once that is resolved"):
        desk.act(merge, twin, other=kept.pk)


def test_a_lower_severity_a_mute_and_another_assignee_are_conflicts(desk, twins):
    kept, twin = twins
    desk.act(downgrade, kept, severity=Severity.LOW, reason="Unlikely.")
    assign(kept.pk, by=desk.cast.reviewer, assignee="colleague")
    assign(twin.pk, by=desk.cast.reviewer, assignee="tester")
    muting(desk, tool="tiny", rule="R1")
    assert plan(desk, twin, kept).conflicts == [
        f"#{twin.pk} is rated high, and #{kept.pk} low. Together they will be low.",
        f"#{twin.pk} is assigned to tester, and #{kept.pk} to colleague, who keeps it.",
        f"#{kept.pk} is muted, so that mute will hide #{twin.pk} too.",
    ]


def test_an_assignee_comes_along_and_a_merged_finding_takes_no_new_one(desk, twins):
    kept, twin = twins
    assign(twin.pk, by=desk.cast.reviewer, assignee="tester")
    desk.act(merge, twin, other=kept.pk)
    assert Finding.objects.get(pk=kept.pk).assignee == desk.cast.tester
    with pytest.raises(Refused, match="Decide there"):
        assign(twin.pk, by=desk.cast.reviewer, assignee="colleague")


def test_an_embargo_comes_along_and_a_merged_finding_takes_no_new_one(desk, twins):
    kept, twin = twins
    embargo(desk, twin, in_days(9))
    desk.act(merge, twin, other=kept.pk)
    assert draft_content(desk.case(kept)).disclosure.embargo_until == in_days(9)
    with pytest.raises(Refused, match="Decide there"):
        embargo(desk, twin, in_days(20))


def test_an_embargo_is_not_merged_into_a_publication_that_lacks_it(desk, twins):
    kept, twin = twins
    desk.publish(kept)
    embargo(desk, twin, in_days(9))
    with pytest.raises(Refused, match="the same embargo"):
        desk.act(merge, twin, other=kept.pk)


def test_the_gate_sees_a_merged_findings_open_test_and_the_control_that_held(desk, twins):
    kept, twin = twins
    desk.promote(kept)
    desk.act(ask, twin)
    merge_as_read(desk, twin, kept)
    assert blocked_by(desk, kept) == ["test_open"]
    freeze(desk, twin.unknowns.get())
    record(desk, twin.unknowns.get(), "control_held", "reproduced", "control_held")
    kept.refresh_from_db()
    assert (blocked_by(desk, kept), kept.flag) == (["control_held"], "test_result")
    assert [each.outcome for each in draft_content(desk.case(kept)).advisory.results] == ["control_held"]


def test_a_wait_comes_along_and_the_result_ends_it_for_both(desk, twins):
    kept, twin = twins
    desk.act(ask, twin)
    merge_as_read(desk, twin, kept)
    assert kept.state == "waiting"
    record(desk, twin.unknowns.get(), "reproduced")
    desk.act(split, twin, other=kept.pk)
    assert list(desk.project.findings.values_list("state", flat=True)) == ["open", "open"]


def test_a_split_ends_the_wait_for_a_test_that_left_with_the_other_finding(desk, twins):
    kept, twin = twins
    desk.act(ask, twin)
    merge_as_read(desk, twin, kept)
    desk.act(split, twin, other=kept.pk)
    kept.refresh_from_db()
    assert (kept.state, twin.state) == ("open", "waiting")


def test_the_kept_findings_state_says_whether_a_merged_ones_test_needs_work(desk, twins):
    kept, twin = twins
    desk.act(ask, twin)
    desk.reject(twin)
    merge_as_read(desk, twin, kept)
    assert matching(desk.project, UnknownFilter()).count() == 1
    desk.reject(kept)
    assert matching(desk.project, UnknownFilter()).count() == 0


def test_whoever_promoted_a_merged_finding_does_not_test_it(desk, twins):
    kept, twin = twins
    desk.promote(twin, "colleague")
    desk.act(ask, twin)
    merge_as_read(desk, twin, kept)
    with pytest.raises(Refused, match="colleague promoted this claim"):
        record(desk, twin.unknowns.get(), "reproduced", by="colleague")


def scan_changed_code(desk):
    changed = "system( $cmd . $_GET['more'] );"
    desk.write({"app/run.php": php({5: ENTRY, 15: changed})})
    return desk.scan(claim(exhibit(ENTRY, 5, "entrypoint"), exhibit(changed)), tool=OTHER)


def test_a_change_to_a_merged_findings_code_reopens_the_one_that_was_kept(desk, twins):
    kept, twin = twins
    merge_as_read(desk, twin, kept)
    desk.reject(kept)
    scan_changed_code(desk)
    kept.refresh_from_db()
    assert (kept.state, kept.flag) == ("open", "evidence_changed")
    assert desk.case(kept).last_change.summary.endswith(f"in #{twin.pk}, which reopens the finding")


def test_a_build_goes_by_the_decision_on_the_kept_finding(desk):
    kept = desk.finding()
    on_branch = desk.scan(claim(), tool=OTHER, options=ImportOptions(branch="feature"))
    twin = desk.project.findings.latest("id")
    desk.reject(twin)
    merge_as_read(desk, twin, kept)
    assert build_result(on_branch, Severity.HIGH).failing == 1
    desk.reject(kept)
    assert build_result(on_branch, Severity.HIGH).failing == 0


@pytest.mark.parametrize("kept_is", ["open", "promoted", "published"])
@pytest.mark.parametrize("twin_is", ["promoted", "rejected"])
def test_a_late_finding_is_still_late_after_a_merge(workshop, desk, twins, kept_is, twin_is):
    kept, twin = twins
    desk.promote(twin)
    workshop.tend(plan_fix, twin, owner="tester", ticket="https://tracker.test/1")
    workshop.on_day(46)
    {"open": lambda finding: None, "promoted": desk.promote, "published": desk.publish}[kept_is](kept)
    if twin_is == "rejected":
        desk.reject(twin)
    merge_as_read(desk, twin, kept)
    if kept.state == "open":
        desk.promote(kept)
    clock = workshop.clock(kept)
    assert (clock.status, clock.due_on, clock.basis, clock.ticket) == (
        "running",
        DUE,
        "table",
        "https://tracker.test/1",
    )
    assert (clock.opened_on, workshop.clock(twin).status) == (date(2027, 3, 1), "set_aside")


def test_a_deadline_holds_although_the_kept_finding_is_less_severe(workshop, desk, twins):
    kept, twin = twins
    desk.promote(twin)
    desk.promote(kept)
    desk.act(downgrade, kept, severity=Severity.LOW, reason="Unlikely.")
    desk.publish(kept)
    merge_as_read(desk, twin, kept)
    assert (kept.severity, workshop.clock(kept).due_on) == ("low", DUE)


def test_an_accepted_risk_and_a_fix_do_not_cover_the_twin_unseen(workshop, desk, twins):
    kept, twin = twins
    desk.promote(twin)
    desk.promote(kept)
    workshop.tend(accept_risk, kept, "approver", until=date(2027, 6, 1), reason="Later.")
    assert "is accepted until 1 Jun 2027" in plan(desk, twin, kept).conflicts[0]
    workshop.tend(record_fix, kept, fix="Escaped.")
    assert "The clock will run" in plan(desk, twin, kept).conflicts[0]
    merge_as_read(desk, twin, kept)
    assert workshop.clock(kept).status == "running"


def test_a_flaw_is_fixed_only_once_no_finding_of_its_group_is_reported(workshop, desk, twins):
    kept, twin = twins

    def after_a_tick():
        workshop.tick()
        return workshop.clock(kept).status, desk.case(kept).is_gone

    desk.promote(kept)
    workshop.scan_mended()
    assert after_a_tick() == ("gone", True)
    merge_as_read(desk, twin, kept)
    assert (after_a_tick(), workshop.clock(kept).due_on) == (("running", False), DUE)
    desk.scan(tool=OTHER)
    assert after_a_tick() == ("gone", True)
    desk.write({"app/run.php": php({5: ENTRY, 15: SINK})})
    desk.scan(claim(), tool=OTHER)
    assert after_a_tick() == ("running", False)


def test_a_scan_that_still_reports_the_twin_reopens_a_recorded_fix(workshop, desk, twins):
    kept, twin = twins
    desk.promote(kept)
    merge_as_read(desk, twin, kept)
    workshop.tend(record_fix, kept, fix="Escaped.")
    workshop.on_day(2)
    desk.scan(claim(), tool=OTHER | {"version": "2"})
    workshop.tick()
    assert workshop.clock(kept).status == "running"


def merge_as_the_first_release_did(desk, twin, kept):
    twin.refresh_from_db()
    Finding.objects.filter(pk=twin.pk).update(merged_into=kept, version=twin.version + 1)
    Finding.objects.filter(pk=kept.pk).update(upheld=True)
    before, after = FindingFields(merged_into_id=None), FindingFields(merged_into_id=kept.pk)
    told = {"action": Action.MERGE, "summary": "merged", "by": desk.cast.reviewer}
    append_event(NewEvent(finding_id=twin.pk, version=twin.version + 1, before=before, after=after, **told))
    append_event(NewEvent(finding_id=kept.pk, **told))


def upgrade(*findings):
    with connection.cursor() as cursor:
        for statement in import_module("findings.migrations.0006_merged_groups").Migration.operations[-1].sql:
            cursor.execute(statement)
    rebuild_inboxes()
    for each in findings:
        each.refresh_from_db()


@pytest.mark.parametrize("decided_since", [False, True])
def test_an_upgrade_brings_back_a_buried_promotion_and_a_dropped_embargo(desk, twins, decided_since):
    kept, twin = twins
    desk.promote(twin)
    embargo(desk, twin, in_days(9))
    merge_as_the_first_release_did(desk, twin, kept)
    if decided_since:
        desk.reject(kept)
    upgrade(kept, twin)
    assert (twin.merged_into == kept, kept.upheld) == (decided_since, decided_since)
    assert kept.disclosure.embargo_until == in_days(9)


def test_an_upgrade_brings_back_a_dropped_deadline(workshop, desk, twins):
    kept, twin = twins
    desk.promote(twin)
    workshop.on_day(46)
    desk.promote(kept)
    merge_as_the_first_release_did(desk, twin, kept)
    upgrade()
    workshop.tick()
    assert workshop.clock(kept).due_on == DUE
