"""Counts a scorecard. Without a key that is one query, and one more to find that there is none."""

from django.utils import timezone

from findings.scorecard import tool_stats, verifier_stats
from findings.scorecard.answer_keys import latest_key
from findings.scorecard.counts import Cells
from findings.scorecard.figures import Scorecard, Team
from findings.scorecard.key_scores import Scoring
from findings.scorecard.sql_queries import COLUMNS, SPANS, View, as_array, grouped, sql
from verifier.vocabulary import Severity

_OF_THE_TEAM = ("decisions", "backlog", "tests")
_RUNS = as_array(
    "SELECT tool, model, prompt, run, count(*) AS runs, count(*) FILTER (WHERE status <> 'completed') AS unfinished, "
    "sum(tokens) AS tokens FROM runs GROUP BY tool, model, prompt, run"
)
_MEDIAN = f"(SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) FROM ({sql('decisions')}) AS rows)"


def count(view: View) -> Scorecard:
    started, whole = timezone.now(), view.runs is None
    names = [name for name in COLUMNS if whole or name not in _OF_THE_TEAM]
    parts = [_RUNS, _MEDIAN if whole else "NULL", *map(grouped, names)]
    runs, median, *counted = view.select(f"SELECT {', '.join(parts)}")[0]
    cells = {name: Cells(name, rows) for name, rows in zip(names, counted, strict=True)}
    key = latest_key(view.project_id)
    return Scorecard(
        counted_at=started,
        reviewers=tool_stats.reviewers(runs, cells["claims"], cells["quotes"], cells["repeats"]),
        noisiest_rules=tool_stats.noisiest_rules(cells["claims"]),
        verifiers=verifier_stats.verifiers(cells["verdicts"], cells["reasons"]),
        by_independence=verifier_stats.by_independence(cells["verdicts"], cells["reasons"]),
        team=_team(median, *(cells[name] for name in _OF_THE_TEAM)) if whole else None,
        key=Scoring(key, view).scores() if key else None,
    )


def _team(median: float | None, decisions: Cells, backlog: Cells, tests: Cells) -> Team:
    severities = [severity.value for severity in reversed(Severity)]
    return Team(
        median_seconds_to_decision=median,
        decided=decisions.count(),
        time_to_decision={span: decisions.count(took=span) for span in SPANS},
        backlog={span: {each: backlog.count(age=span, severity=each) for each in severities} for span in SPANS},
        inconclusive_tests=tests.rate(ended="inconclusive"),
    )
