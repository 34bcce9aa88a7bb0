"""Each verifier: how often it disagrees, why, and whether people and runtime tests agree with it."""

from findings.scorecard.counts import GroupedCounts
from findings.scorecard.figures import Rate, VerifierStats
from findings.scorecard.sql_queries import VERIFIER_COLUMNS

MIN_VERDICTS = 20
MIN_DISAGREEMENT = 0.05
_COMPARED = ("agreed", "differed")


def verifiers(verdicts: GroupedCounts, reasons: GroupedCounts) -> list[VerifierStats]:
    return [
        _verifier(" · ".join(dict.fromkeys(filter(None, (verifier, model, prompt)))), own, reasons)
        for (_, verifier, model, prompt, _, _), own in verdicts.by(*VERIFIER_COLUMNS)
    ]


def by_independence(verdicts: GroupedCounts, reasons: GroupedCounts) -> list[VerifierStats]:
    return [_verifier("All verifiers", own, reasons) for _, own in verdicts.by("judges", "independence", "run")]


def _verifier(name: str, verdicts: GroupedCounts, reasons: GroupedCounts) -> VerifierStats:
    shared, reasons = verdicts.cells[0].values, reasons.where(**verdicts.filters)
    per_verdict, latest = verdicts.rate(disagrees="yes"), verdicts.where(latest="yes")
    cited = {reason: Rate.of(cells.count(), per_verdict.part) for (reason,), cells in reasons.by("reason")}
    return VerifierStats(
        name=name,
        judges=shared["judges"],
        independence=shared["independence"],
        run=shared["run"],
        per_verdict=per_verdict,
        per_finding=latest.rate(ever_disagreed="yes"),
        with_people=latest.where(people=_COMPARED).rate(people="agreed"),
        with_tests=latest.where(tests=_COMPARED).rate(tests="agreed"),
        reasons=dict(sorted(cited.items(), key=lambda item: -item[1].part.number)),
        never_disagrees=per_verdict.whole.number >= MIN_VERDICTS and (per_verdict.share or 0) < MIN_DISAGREEMENT,
    )
