from datetime import timedelta
from urllib.parse import parse_qs

import pytest
from django.utils import timezone
from msgspec import to_builtins

from findings.importing.options import ImportOptions
from findings.jobs.runner import run_job
from findings.merging.actions.merge import merge
from findings.models import Finding, Run, Unknown
from findings.models.remediation import Proposal, Ratification
from findings.models.runtime import RuntimeResult
from findings.scorecard import snapshots
from findings.scorecard.compute import compute_scorecard
from findings.scorecard.drilldown import drill_down
from findings.scorecard.figures import FindingCount, Rate
from findings.scorecard.sql_queries import ScorecardScope
from findings.scorecard.tool_stats import _accuracy_rating
from findings.triage.actions.downgrade import downgrade
from findings.triage.actions.reject import reject
from findings.triage.actions.undo import undo
from tests.support.queues import file, note, titles
from tests.support.scored import card, finding, fraction, numbers, on, report, verdicts
from verifier.vocabulary import FailedGate, Severity


def behind(desk, counted):
    return drill_down(desk.project.pk, parse_qs(counted.query, keep_blank_values=True))


def record_test(desk, line, *outcomes):
    test = Unknown.objects.create(
        project=desk.project, key=str(line), finding=finding(desk, line), type="needs_runtime_test"
    )
    for outcome in outcomes:
        RuntimeResult.objects.create(unknown=test, by=desk.cast.tester, outcome=outcome, evidence_class="author")


@pytest.fixture
def decided(desk):
    claims = [on(2), on(3, severity="critical"), on(4, cited=40), on(5, quote="made_up();"), on(6, quote=""), on(7)]
    unsupported = {"verdict": "unsupported", "gate": "proof", "missing_preconditions": ["Debugging is on."]}
    words = {2: "supported", 3: "downgraded", 4: "supported", 5: unsupported, 6: "needs_runtime_test", 7: "supported"}
    report(desk, *claims, model="gpt-x", verifications=[verdicts(words)])
    desk.promote(finding(desk, 2))
    desk.promote(finding(desk, 3))
    desk.reject(finding(desk, 5))
    desk.act(reject, finding(desk, 4), gate=FailedGate.SCOPE, reason="A fixture.")
    desk.act(downgrade, finding(desk, 7), severity=Severity.LOW, reason="Unlikely.")
    record_test(desk, 2, "inconclusive", "reproduced")
    record_test(desk, 7, "control_held")
    record_test(desk, 6, "inconclusive")
    return desk


def test_claims_and_quotes_are_counted_by_what_became_of_them(decided):
    (reviewer,) = card(decided).reviewers
    assert numbers(reviewer.outcomes) == {"promoted": 1, "promoted_lower": 1, "rejected": 2, "undecided": 2}
    assert numbers(reviewer.gates) == {"scope": 1, "proof": 1}
    assert numbers(reviewer.quotes) == {"anchored": 3, "repaired": 1, "invented": 1}
    assert list(map(fraction, (reviewer.held_up, reviewer.downgraded, reviewer.invented))) == [(2, 4), (2, 3), (1, 5)]
    assert {claimed: numbers(row) for claimed, row in reviewer.severities.items()} == {
        "critical": {"high": 1},
        "high": {"high": 1, "low": 1},
    }
    assert (reviewer.drift.share, reviewer.tokens_per_promoted) == (None, None)


def test_a_verifier_is_held_against_people_and_against_runtime_tests(decided):
    figures = card(decided)
    (verifier,) = figures.verifiers
    assert (verifier.name, verifier.independence) == ("sceptic · claude-x", "other_family")
    assert list(map(fraction, (verifier.per_verdict, verifier.with_people, verifier.with_tests))) == [
        (2, 6),
        (3, 4),
        (1, 2),
    ]
    assert {reason: fraction(rate) for reason, rate in verifier.reasons.items()} == dict.fromkeys(
        ("proof", "missing_preconditions", "severity_beyond_the_evidence"), (1, 2)
    )
    assert fraction(figures.team.inconclusive_tests) == (1, 3)


def test_every_count_lists_exactly_what_it_counted(decided):
    report(decided, on(2), on(3, severity="low"), model="gpt-y")
    report(decided, on(2, severity="low"), model="gpt-y")

    def counts(value):
        if isinstance(value, dict) and "query" in value:
            yield FindingCount(**value)
        elif isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                yield from counts(each)

    figures = card(decided)
    filled = {each for each in counts(to_builtins(figures)) if each.number}
    assert len(filled) > 40
    assert {each.query: behind(decided, each).counted for each in filled} == {e.query: e.number for e in filled}
    first = next(each for each in figures.reviewers if each.side.model == "gpt-x")
    assert [row.finding for row in behind(decided, first.invented.part).page] == [finding(decided, 5).pk]


def test_two_models_of_one_tool_each_answer_for_their_own_claims(desk):
    report(desk, on(2), on(3), model="a")
    second = report(desk, on(3), on(4), model="b")
    desk.promote(finding(desk, 3))
    desk.reject(finding(desk, 2))
    assert {each.side.model: fraction(each.held_up) for each in card(desk).reviewers} == {"a": (1, 2), "b": (1, 1)}
    (alone,) = compute_scorecard(ScorecardScope(desk.project.pk, (second.pk,))).reviewers
    assert [row.finding for row in behind(desk, alone.claims).page] == [finding(desk, n).pk for n in (3, 4)]


def test_drift_is_another_severity_or_silence_on_the_same_evidence(desk):
    report(desk, on(2), on(3), on(4))
    report(desk, on(2), on(3, severity="medium"), on(9))
    (reviewer,) = card(desk).reviewers
    assert numbers(reviewer.repeats) == {"steady": 1, "rerated": 1, "dropped": 1}


def test_silence_after_the_source_changed_or_in_a_failed_run_is_no_drift(desk):
    report(desk, on(2))
    report(desk, status="failed")
    desk.write({"index.php": "<?php // changed\n"})
    report(desk)
    assert card(desk).reviewers[0].drift.share is None


def test_tokens_are_shared_among_promoted_findings(desk):
    run = report(desk, on(2), on(3), on(4))
    run.pk, run.tokens = None, 9000
    Run.objects.bulk_create([run])
    desk.promote(finding(desk, 2))
    desk.promote(finding(desk, 3))
    assert card(desk).reviewers[0].tokens_per_promoted == 4500


def test_a_merged_finding_shares_the_fate_of_the_one_that_it_joined(desk):
    report(desk, on(2))
    report(desk, on(2), tool="other")
    desk.promote(finding(desk, 2))
    Finding.objects.filter(tool="other").update(merged_into=finding(desk, 2))
    assert [fraction(each.held_up) for each in card(desk).reviewers] == [(1, 1), (1, 1)]


def test_the_noisiest_rule_is_the_most_rejected(desk):
    report(desk, on(2, rule="loud"), on(3, rule="loud"), on(4, rule="loud"), on(5, rule="soft"), on(6, rule="good"))
    for line in (2, 3, 5):
        desk.reject(finding(desk, line))
    desk.promote(finding(desk, 6))
    rules = [(each.rule, fraction(each.rejected), each.undecided.number) for each in card(desk).noisiest_rules]
    assert rules == [("loud", (2, 2), 1), ("soft", (1, 1), 0)]


@pytest.mark.parametrize(
    ("promoted", "decided", "record"),
    [(9, 9, "too_few_decisions"), (9, 10, "mostly_holds_up"), (8, 10, "mixed"), (1, 10, "mostly_rejected")],
)
def test_a_record_needs_enough_decisions_to_be_sure_of(promoted, decided, record):
    assert _accuracy_rating(Rate.of(FindingCount(promoted, ""), FindingCount(decided, ""))) == record


def test_a_second_proposal_makes_the_two_shares_differ(desk):
    report(desk, on(2), on(3), on(4))
    rulings = [
        (2, 1, ["other", "no_fix_version"], False),
        (2, 2, [], False),
        (3, 1, [], False),
        (4, 1, ["other"], True),
    ]
    for line, round, reasons, by_code in rulings:
        proposal = Proposal.objects.create(
            project=desk.project, finding=finding(desk, line), round=round, severity="low"
        )
        Ratification.objects.create(
            proposal=proposal, ratified=not reasons, reasons=reasons, by_code=by_code, independence="unknown"
        )
    (ratifier,) = card(desk).verifiers
    assert (fraction(ratifier.per_verdict), fraction(ratifier.per_finding)) == ((1, 3), (1, 2))
    assert {reason: rate.share for reason, rate in ratifier.reasons.items()} == {"other": 1, "no_fix_version": 1}


@pytest.mark.parametrize(
    ("asked", "disagreed", "warned"), [(20, 0, True), (19, 0, False), (20, 1, False), (21, 1, True)]
)
def test_a_verifier_that_almost_never_disagrees_raises_a_warning(desk, asked, disagreed, warned):
    lines = range(2, asked + 2)
    words = {line: "unsupported" if line < 2 + disagreed else "supported" for line in lines}
    report(desk, *map(on, lines), verifications=[verdicts(words)])
    assert card(desk).verifiers[0].never_disagrees is warned


def test_the_teams_figures_leave_out_a_decision_that_was_undone(desk):
    report(desk, on(2), on(3), on(4, severity="low"))
    Finding.objects.exclude(title="Flaw 3").update(created_at=timezone.now() - timedelta(days=10))
    desk.reject(finding(desk, 2))
    desk.reject(finding(desk, 3))
    desk.act(undo, finding(desk, 3))
    team = card(desk).team
    assert (numbers(team.time_to_decision), round(team.median_seconds_to_decision / 86400)) == ({"7 to 30 days": 1}, 10)
    assert [numbers(row) for row in team.backlog.values()] == [{"high": 1}, {}, {"low": 1}, {}, {}]


def test_the_backlog_counts_a_gone_finding_that_a_merged_one_keeps_in_the_queue(desk):
    file(desk, note("Kept", "a.py"), note("Alone", "b.py"))
    found = file(desk, note("Merged", "a.py"), tool="other")
    desk.act(merge, found["Merged"], other=found["Kept"].pk)
    file(desk, options=ImportOptions(full=True))
    assert titles(desk) == ["Kept"]
    assert numbers(card(desk).team.backlog["under a day"]) == {"high": 1}


def test_the_backlog_goes_by_the_severity_that_a_person_decided(desk):
    report(desk, on(2, severity="critical"), on(3, severity="critical"), on(4, severity="info", quote="made_up();"))
    desk.act(downgrade, finding(desk, 2), severity=Severity.MEDIUM, reason="Unlikely.")
    assert numbers(card(desk).team.backlog["under a day"]) == {"critical": 1, "medium": 1, "info": 1}


@pytest.mark.parametrize(
    ("start", "end", "repaired"),
    [(18, 19, True), (19, 20, False), (20, 21, False), (21, 22, False), (22, 23, True), (None, None, False)],
)
def test_the_scorecard_and_the_exhibit_agree_on_which_quote_was_repaired(desk, start, end, repaired):
    claim = on(20, quote="$step_20 = 20;\n$step_21 = 21;")
    claim["exhibits"][0] |= {"start_line": start, "end_line": end}
    report(desk, claim)
    (exhibit,) = desk.case(finding(desk, 20)).exhibits
    assert exhibit.exhibit.repaired is repaired
    assert numbers(card(desk).reviewers[0].quotes) == {"repaired" if repaired else "anchored": 1}


def test_a_large_project_reads_a_dated_snapshot_that_one_job_renews(desk, monkeypatch):
    report(desk, on(2), on(3))
    monkeypatch.setattr(snapshots, "MAX_LIVE_CLAIMS", 2)
    assert snapshots.current_scorecard(desk.project).card.live
    monkeypatch.setattr(snapshots, "MAX_LIVE_CLAIMS", 1)
    nothing, job = snapshots.current_scorecard(desk.project)
    assert (nothing, snapshots.current_scorecard(desk.project).job) == (None, job)
    run_job(job.pk)
    desk.promote(finding(desk, 2))
    dated, same_job = snapshots.current_scorecard(desk.project)
    assert (dated.live, fraction(dated.reviewers[0].held_up), same_job) == (False, (0, 0), job)
    monkeypatch.setattr(snapshots, "FRESH_FOR", timedelta())
    run_job(snapshots.current_scorecard(desk.project).job.pk)
    assert fraction(snapshots.current_scorecard(desk.project).card.reviewers[0].held_up) == (1, 1)
