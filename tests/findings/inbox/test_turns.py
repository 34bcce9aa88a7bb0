"""Each hand-off puts the item in the next person's inbox, and their step takes it out."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from findings.errors import Forbidden, NotFound, Refused
from findings.inbox.actions.dismiss import dismiss
from findings.inbox.listing import count_of
from findings.merging.actions.merge import merge
from findings.merging.plan import MergePlan
from findings.models.outbox import Notice
from findings.projects.actions.members import grant_role
from findings.publishing.actions.resolve_dispute import resolve
from findings.publishing.actions.send_back import send_back
from findings.triage.actions.assign import assign
from findings.triage.actions.comment import comment
from findings.triage.actions.dispute import dispute
from findings.triage.actions.score import score
from findings.triage.actions.undo import undo
from findings.unknowns.actions.answer_unknown import answer_unknown
from findings.unknowns.actions.ask import ask
from findings.unknowns.actions.converse import ask_about_unknown, comment_on_unknown, hand_back, report_blocked
from findings.upkeep.actions.rebuild_summaries import rebuild_summaries
from findings.upkeep.audit import audit_project
from findings.vocabulary import MemberRole
from tests.support.desk import ENTRY, SINK, VECTOR, claim, exhibit, php
from tests.support.forms import seen
from tests.support.inbox import inboxes, reasons, turns_of
from tests.support.runtime import open_test, record
from verifier.vocabulary import UnknownType

DECIDERS = ("reviewer", "colleague", "approver", "owner")


@pytest.fixture(autouse=True)
def _audited(desk):
    yield
    assert audit_project(desk.project) == []


@pytest.fixture
def assigned(desk, cast):
    finding, test = open_test(desk)
    assert inboxes(cast) == dict.fromkeys(DECIDERS, "no_tester")
    assign(finding.pk, by=cast.reviewer, assignee="tester", reason="As a guest.")
    test.refresh_from_db()
    return finding, test


def say(action, test, by):
    return action(test.pk, by=by, reason="Staging is down.", **seen(test))


def test_assigning_a_finding_to_a_tester_assigns_its_test(cast, assigned):
    _, test = assigned
    assert (test.assignee, inboxes(cast)) == (cast.tester, {"tester": "assigned"})
    assert reasons(cast.tester) == [f"reviewer assigned test {test.pk} to you"]


@pytest.mark.parametrize(("action", "kind"), [(ask_about_unknown, "question"), (report_blocked, "blocked")])
def test_a_testers_question_goes_to_the_assigner_and_the_reply_comes_back(cast, assigned, action, kind):
    _, test = assigned
    say(action, test, cast.tester)
    say(comment_on_unknown, test, cast.tester)
    assert (test.state, inboxes(cast)) == ("open", {"reviewer": kind})
    with pytest.raises(Forbidden):
        say(action, test, cast.colleague)
    say(comment_on_unknown, test, cast.colleague)
    assert inboxes(cast) == {"tester": "reply"}


def test_a_test_that_is_handed_back_goes_to_the_assigner_until_it_is_handed_on(cast, assigned):
    finding, test = assigned
    say(hand_back, test, cast.tester)
    assert inboxes(cast) == {"reviewer": "handed_back"}
    assign(finding.pk, by=cast.reviewer, assignee="tester")
    assert inboxes(cast) == {"tester": "assigned"}


def test_a_result_waits_until_somebody_decides_and_cannot_be_dismissed(desk, cast, assigned):
    finding, test = assigned
    record(desk, test, "reproduced")
    desk.act(score, finding, vector=VECTOR)
    assert inboxes(cast) == {"reviewer": "result"}
    with pytest.raises(Refused, match="open work"):
        dismiss(turns_of(cast.reviewer)[0].key, by=cast.reviewer)
    desk.promote(finding)
    assert inboxes(cast) == {"approver": "approve", "owner": "approve"}
    desk.act(undo, finding)
    assert inboxes(cast) == {"reviewer": "result"}


def test_a_rejection_takes_its_test_out_of_every_inbox(desk, cast, assigned):
    desk.reject(assigned[0])
    assert inboxes(cast) == {}


def test_an_answer_goes_to_whoever_asked(desk, cast):
    desk.act(ask, finding := desk.finding(), kind=UnknownType.NEEDS_CONTEXT, reason="Is it guarded?")
    assert inboxes(cast) == dict.fromkeys(DECIDERS, "no_analyst")
    question = finding.unknowns.get()
    answer_unknown(question.pk, by=cast.tester, text="No.", **seen(question))
    assert inboxes(cast) == {"reviewer": "answer"}


def test_a_promotion_that_is_sent_back_keeps_its_score_and_returns_to_its_author(desk, cast):
    desk.promote(finding := desk.finding())
    with pytest.raises(Refused, match="what must change"):
        desk.act(send_back, finding, "approver", reason=" ")
    desk.act(send_back, finding, "approver", reason="Name the version.")
    assert (finding.state, finding.vector, inboxes(cast)) == ("open", VECTOR, {"reviewer": "sent_back"})
    assign(finding.pk, by=cast.reviewer, assignee="colleague")
    assert inboxes(cast) == {"colleague": "assigned"}


def test_an_approval_that_nobody_may_give_goes_to_the_owners_until_somebody_may(desk, cast):
    grant_role(desk.project, cast.approver, MemberRole.REVIEWER, by=cast.owner)
    desk.promote(desk.finding(), "owner")
    assert inboxes(cast) == {"owner": "no_approver"}
    grant_role(desk.project, cast.colleague, MemberRole.APPROVER, by=cast.owner)
    assert inboxes(cast) == {"colleague": "approve"}


def test_a_dispute_goes_to_those_who_may_resolve_it_and_an_upheld_one_to_the_decider(desk, cast):
    desk.reject(finding := desk.finding())
    desk.act(dispute, finding, "colleague", reason="It is reachable.")
    assert inboxes(cast) == {"approver": "dispute", "owner": "dispute"}
    desk.act(resolve, finding, "approver", upheld=True, reason="It is.")
    assert inboxes(cast) == {"reviewer": "reopened"}


def test_a_reopened_decision_returns_to_its_maker_and_passes_to_the_role_with_theirs(desk, cast):
    desk.reject(desk.finding())
    desk.write({"app/run.php": php({5: ENTRY, 6: "$cmd .= $_GET['more'];", 15: SINK})})
    desk.scan(claim())
    assert inboxes(cast) == {"reviewer": "reopened"}
    grant_role(desk.project, cast.reviewer, MemberRole.VIEWER, by=cast.owner)
    assert inboxes(cast) == dict.fromkeys(DECIDERS[1:], "reopened")
    desk.write({"app/run.php": php({})})
    desk.scan()
    assert inboxes(cast) == {}


def test_a_published_flaw_that_is_gone_is_news_for_its_promoter(desk, cast):
    desk.publish(desk.finding())
    desk.write({"app/run.php": php({})})
    desk.scan()
    assert inboxes(cast) == {"reviewer": "published_gone"}
    with pytest.raises(NotFound):
        dismiss(turns_of(cast.reviewer)[0].key, by=cast.colleague)
    dismiss(turns_of(cast.reviewer)[0].key, by=cast.reviewer)
    assert inboxes(cast) == {}


def test_a_mention_reaches_members_only_and_an_unknown_name_says_so(desk, cast):
    finding = desk.finding()
    text = "@Viewer, see this with @tester. Not `@owner`, bob@approver.test, @outsider or @nobody."
    event = comment(finding.pk, by=cast.reviewer, reason=text)
    assert event.summary == "commented (no member is called @outsider, @nobody, so nobody was told)"
    assert inboxes(cast) == {"viewer": "mention", "tester": "mention"}
    comment(finding.pk, by=cast.tester, reason="Seen.")
    grant_role(desk.project, cast.viewer, None, by=cast.owner)
    assert inboxes(cast) == {}


def test_a_merged_findings_test_stays_in_its_testers_inbox_and_its_own_turn_ends(desk, cast, assigned):
    twin, _ = assigned
    desk.scan(claim(), tool={"name": "other"})
    kept = desk.project.findings.latest("id")
    desk.act(merge, twin, other=kept.pk, seen=MergePlan(desk.case(twin), desk.case(kept)).digest)
    assert [(turn.kind, turn.finding_id) for turn in turns_of(cast.tester)] == [("assigned", kept.pk)]


def test_many_tests_from_one_run_make_one_mail_and_one_query_counts_them(desk, cast, settings):
    settings.EMAIL_HOST = "127.0.0.1"
    desk.write({"app/many.php": php({}, 130)})
    claims = [claim(exhibit(f"$step_{n} = {n};", n, path="app/many.php"), id=f"D{n}") for n in range(2, 122)]
    verdicts = [{"discovery": each["id"], "verdict": "needs_runtime_test"} for each in claims]
    desk.scan(*claims, verifications=[{"verifier": {"name": "sceptic"}, "verdicts": verdicts}])
    assert Notice.objects.get(to=cast.reviewer).text.endswith("has no tester, and 119 more like it wait for you")
    with CaptureQueriesContext(connection) as queries:
        assert (count_of(cast.reviewer), count_of(cast.tester)) == (100, 0)
    assert len(queries) == 2


def test_the_audit_names_a_lost_turn_and_a_repair_brings_it_back(desk, cast, assigned):
    desk.project.turns.all().delete()
    assert [each.kind for each in audit_project(desk.project)] == ["turn"]
    rebuild_summaries(desk.project)
    assert inboxes(cast) == {"tester": "assigned"}


@pytest.mark.parametrize("turn", ["result", "sent_back"])
def test_a_merge_takes_a_hand_off_to_the_finding_that_is_kept(desk, cast, assigned, turn):
    finding, test = assigned
    record(desk, test, "reproduced")
    if turn == "sent_back":
        desk.promote(finding)
        desk.act(send_back, finding, "approver", reason="Say who.")
    desk.scan(claim(), tool={"name": "other"})
    kept = desk.project.findings.latest("id")
    desk.act(merge, finding, other=kept.pk, seen=MergePlan(desk.case(finding), desk.case(kept)).digest)
    assert [(each.kind, each.finding) for each in turns_of(cast.reviewer)] == [(turn, kept)]


def test_a_tester_returns_a_finding_that_has_no_test_with_a_comment(desk, cast):
    assign((finding := desk.finding()).pk, by=cast.reviewer, assignee="tester")
    comment(finding.pk, by=cast.tester, reason="There is nothing to test.")
    assert inboxes(cast) == {"reviewer": "reply"}
    comment(finding.pk, by=cast.reviewer, reason="Try it as a guest.")
    assert inboxes(cast) == {"tester": "reply"}


def test_a_bystander_does_not_unblock_a_tester_and_the_assigner_does_on_either_page(desk, cast, assigned):
    finding, test = assigned
    grant_role(desk.project, cast.viewer, MemberRole.TESTER, by=cast.owner)
    say(report_blocked, test, cast.tester)
    say(comment_on_unknown, test, cast.viewer)
    assert inboxes(cast) == {"reviewer": "blocked"}
    comment(finding.pk, by=cast.reviewer, reason="It is up again.")
    assert inboxes(cast) == {"tester": "reply"}
