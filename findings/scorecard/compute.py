"""Counts a scorecard. Without a key that is one query, and one more to find that there is none."""

from django.utils import timezone

from findings.scorecard import tool_stats, verifier_stats
from findings.scorecard.answer_keys import latest_key
from findings.scorecard.counts import GroupedCounts
from findings.scorecard.figures import Scorecard, TeamStats
from findings.scorecard.key_scores import KeyScorer
from findings.scorecard.sql_queries import COLUMNS, SPANS, ScorecardScope, grouped_counts_sql, json_array_sql, load_sql
from verifier.vocabulary import Severity

_TEAM_POPULATIONS = ("decisions", "backlog", "tests")
_RUNS = json_array_sql(
    "SELECT tool, model, prompt, run, count(*) AS runs, count(*) FILTER (WHERE status <> 'completed') AS unfinished, "
    "sum(tokens) AS tokens FROM runs GROUP BY tool, model, prompt, run"
)
_MEDIAN = f"(SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) FROM ({load_sql('decisions')}) AS rows)"


def compute_scorecard(view: ScorecardScope) -> Scorecard:
    started, whole = timezone.now(), view.runs is None
    names = [name for name in COLUMNS if whole or name not in _TEAM_POPULATIONS]
    parts = [_RUNS, _MEDIAN if whole else "NULL", *map(grouped_counts_sql, names)]
    runs, median, *counted = view.select(f"SELECT {', '.join(parts)}")[0]
    cells = {name: GroupedCounts(name, rows) for name, rows in zip(names, counted, strict=True)}
    key = latest_key(view.project_id)
    return Scorecard(
        counted_at=started,
        reviewers=tool_stats.stats_by_tool(runs, cells["claims"], cells["quotes"], cells["repeats"]),
        noisiest_rules=tool_stats.noisiest_rules(cells["claims"]),
        verifiers=verifier_stats.verifiers(cells["verdicts"], cells["reasons"]),
        by_independence=verifier_stats.by_independence(cells["verdicts"], cells["reasons"]),
        team=_team(median, *(cells[name] for name in _TEAM_POPULATIONS)) if whole else None,
        key=KeyScorer(key, view).scores() if key else None,
    )


def _team(median: float | None, decisions: GroupedCounts, backlog: GroupedCounts, tests: GroupedCounts) -> TeamStats:
    severities = [severity.value for severity in reversed(Severity)]
    return TeamStats(
        median_seconds_to_decision=median,
        decided=decisions.count(),
        time_to_decision={span: decisions.count(took=span) for span in SPANS},
        backlog={span: {each: backlog.count(age=span, severity=each) for each in severities} for span in SPANS},
        inconclusive_tests=tests.rate(ended="inconclusive"),
    )
