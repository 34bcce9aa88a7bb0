"""The scorecard's charts."""

from collections.abc import Callable, Mapping, Sequence

from findings.scorecard.figures import FindingCount, Scorecard, ToolStats
from findings.screen_words import plain
from reviewapp.pages.components.charts import Bar, Chart, ChartSeries

_OUTCOMES = {
    "promoted": ChartSeries("Promoted", "good"),
    "promoted_lower": ChartSeries("Promoted, rated lower", "fair"),
    "rejected": ChartSeries("Rejected", "bad"),
    "undecided": ChartSeries("Undecided", "faint"),
}
_GATES = {
    "scope": ChartSeries(plain("scope").capitalize(), "accent"),
    "trust": ChartSeries(plain("trust").capitalize(), "fair"),
    "reachability": ChartSeries(plain("reachability").capitalize(), "good"),
    "impact": ChartSeries(plain("impact").capitalize(), "warn"),
    "proof": ChartSeries(plain("proof").capitalize(), "high"),
    "duplicate": ChartSeries(plain("duplicate").capitalize(), "plain"),
    "retracted": ChartSeries("Retracted", "bad"),
}
_QUOTES = {
    "anchored": ChartSeries(plain("anchored").capitalize(), "good"),
    "repaired": ChartSeries(plain("repaired").capitalize(), "fair"),
    "edited": ChartSeries(plain("edited").capitalize(), "accent"),
    "invented": ChartSeries("Invented", "bad"),
    "unplaced": ChartSeries("Could not be placed", "warn"),
}
_REPEATS = {
    "steady": ChartSeries("Steady", "good"),
    "rerated": ChartSeries("Another severity", "warn"),
    "dropped": ChartSeries("Left out", "bad"),
}
_SEVERITIES = {
    "critical": ChartSeries("Critical", "bad"),
    "high": ChartSeries("High", "high"),
    "medium": ChartSeries("Medium", "warn"),
    "low": ChartSeries("Low", "accent"),
    "info": ChartSeries("Info", "faint"),
}

CountsByName = Mapping[str, FindingCount]


class ScorecardCharts:
    """`listing` is the address of the page that lists the findings behind a count."""

    def __init__(self, card: Scorecard, listing: str) -> None:
        self._card, self._listing = card, listing

    def by_tool(self) -> list[Chart]:
        return [
            self._each("What became of the claims", _OUTCOMES, lambda each: each.outcomes),
            self._each("Rejections, by category", _GATES, lambda each: each.gates),
            self._each("Quotes checked against source", _QUOTES, lambda each: each.quotes),
            self._each("Findings met again on the same evidence", _REPEATS, lambda each: each.repeats),
        ]

    def severity_comparisons(self) -> list[Chart]:
        return [
            self._stacked(
                each.side.name,
                _SEVERITIES,
                [(f"Claimed {claimed}", decided) for claimed, decided in each.severities.items()],
                "Claimed, against decided",
                shares=True,
            )
            for each in self._card.reviewers
            if each.severities
        ]

    def disagreement_reasons(self) -> list[Chart]:
        return [
            Chart(
                f"Why {each.name} disagreed, in {each.per_verdict.part.number:,} of its verdicts",
                [ChartSeries("Times cited")],
                [self._bar(name.replace("_", " ").capitalize(), [rate.part]) for name, rate in each.reasons.items()],
                "Reason",
            )
            for each in self._card.verifiers
            if each.reasons
        ]

    def team(self) -> list[Chart]:
        if not (team := self._card.team):
            return []
        took = [self._bar(span.capitalize(), [number]) for span, number in team.time_to_decision.items()]
        ages = [(span.capitalize(), counts) for span, counts in team.backlog.items()]
        return [
            Chart("Time to the first decision", [ChartSeries("Findings")], took if team.decided.number else [], "Time"),
            self._stacked("Backlog by age", _SEVERITIES, ages, "Age"),
        ]

    def _each(
        self, title: str, series: Mapping[str, ChartSeries], counts: Callable[[ToolStats], CountsByName]
    ) -> Chart:
        bars = [(each.side.name, counts(each)) for each in self._card.reviewers]
        return self._stacked(title, series, bars, "Reviewer", shares=True)

    def _stacked(
        self,
        title: str,
        series: Mapping[str, ChartSeries],
        bars: Sequence[tuple[str, CountsByName]],
        heading: str,
        shares: bool = False,
    ) -> Chart:
        drawn = [self._bar(label, [counts[name] for name in series]) for label, counts in bars]
        anything = any(sum(bar.values) for bar in drawn)
        return Chart(title, list(series.values()), drawn if anything or not shares else [], heading, shares)

    def _bar(self, label: str, counts: Sequence[FindingCount]) -> Bar:
        links = [f"{self._listing}?{count.query}" for count in counts]
        return Bar(label, [count.number for count in counts], links, links[0] if len(links) == 1 else "")
