"""The lists on a key's page."""

from collections.abc import Callable, Sequence

from findings.scorecard.figures import KeyScores, Scored, Side
from reviewapp.pages.components.charts import Bar, Chart, Series
from reviewapp.pages.scorecard.tags import side_query
from verifier.scoring.scores import MISSES, Marked, Reach, Result

_TESTS: dict[str, Callable[[Marked], bool]] = {
    "flaws": lambda each: not each.answer.safe,
    "missed": lambda each: each.result in MISSES,
    "reported": lambda each: each.result in (Result.FOUND, Result.DISMISSED),
    "safe": lambda each: each.answer.safe,
}
TABS = {
    "flaws": "All flaws",
    "found": "Found",
    "missed": "Missed",
    "false_alarm": "False alarms",
    "unmatched": "Findings that are no answer",
}
_SERIES = {
    Result.FOUND: Series("Found", "good"),
    Result.DISMISSED: Series("Found, then dismissed", "warn"),
    Result.SILENT: Series("Examined and silent", "bad"),
    Result.NOT_EXAMINED: Series("Not examined", "plain"),
    Result.NOT_STATED: Series("Coverage not stated", "faint"),
}


def shown(marks: Sequence[Marked], show: str) -> list[Marked]:
    """`show` is a result, a reach, a gate or a name in `_TESTS`; several are joined by dots."""
    return [each for each in marks if all(_passes(each, name) for name in show.split("."))]


def _passes(each: Marked, name: str) -> bool:
    if name in _TESTS:
        return _TESTS[name](each)
    return name in (each.result, each.gate) or (name in list(Reach) and name == each.reach and not each.answer.safe)


def name_of(side: Side | None) -> str:
    return side.name if side else "All together"


def results_chart(scores: KeyScores, address: str) -> Chart:
    def bar(scored: Scored) -> Bar:
        numbers = {Result.FOUND: scored.score.recall.part, **scored.score.misses}
        links = [f"{address}?{side_query(scored.side)}&show={result}#answers" for result in _SERIES]
        return Bar(name_of(scored.side), [numbers[result] for result in _SERIES], links)

    return Chart("What became of each flaw", list(_SERIES.values()), list(map(bar, scores.rows)), "Reviewer", True)
