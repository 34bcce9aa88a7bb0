"""Each tool, model and prompt: what became of its claims and quotes."""

from heapq import nlargest
from math import sqrt
from typing import Any

from msgspec.structs import asdict

from findings.scorecard.counts import GroupedCounts
from findings.scorecard.figures import AccuracyRating, NoisyRule, Rate, ToolStats, ToolVariant
from findings.scorecard.sql_queries import TOOL_COLUMNS
from verifier.vocabulary import FailedGate, Severity

MIN_DECISIONS = 10
GATES = (*(gate.value for gate in FailedGate), "retracted")
_MAX_NOISY_RULES = 10
_DECIDED = ("promoted", "rejected")
_SEVERITIES = [severity.value for severity in reversed(Severity)]
_Z = 1.96  # For 95%.


def stats_by_tool(
    runs: list[dict[str, Any]], claims: GroupedCounts, quotes: GroupedCounts, repeats: GroupedCounts
) -> list[ToolStats]:
    """By the share of claims that surely hold up, so that 40 of 50 stands above 2 of 2."""
    listed = []
    for totals in runs:
        side = ToolVariant(*(totals[column] for column in TOOL_COLUMNS))
        listed.append(_tool_stats(side, totals, *(cells.where(**asdict(side)) for cells in (claims, quotes, repeats))))
    return sorted(
        listed,
        key=lambda r: (r.record is AccuracyRating.TOO_FEW, -wilson_interval(r.held_up)[0], -r.claims.number, r.side),
    )


def _tool_stats(
    side: ToolVariant, runs: dict[str, Any], claims: GroupedCounts, quotes: GroupedCounts, repeats: GroupedCounts
) -> ToolStats:
    held_up = claims.where(outcome=_DECIDED).rate(outcome="promoted")
    rated = claims.where(rated=("lower", "same", "higher"))
    tokens, promoted = runs["tokens"], held_up.part.number
    return ToolStats(
        side=side,
        runs=runs["runs"],
        unfinished_runs=runs["unfinished"],
        record=_accuracy_rating(held_up),
        claims=claims.count(),
        held_up=held_up,
        outcomes={
            "promoted": claims.count(outcome="promoted", rated=("same", "higher")),
            "promoted_lower": claims.count(outcome="promoted", rated="lower"),
            "rejected": claims.count(outcome="rejected"),
            "undecided": claims.count(outcome="undecided"),
        },
        downgraded=rated.rate(rated="lower"),
        gates={gate: claims.count(gate=gate) for gate in GATES},
        severities={
            claimed: {decided: claims.count(claimed=claimed, decided=decided) for decided in _SEVERITIES}
            for claimed in _SEVERITIES
            if rated.where(claimed=claimed).cells
        },
        quotes={kind: quotes.count(quote=kind) for kind in ("anchored", "repaired", "invented", "unplaced")},
        invented=quotes.rate(quote="invented"),
        repeats={kind: repeats.count(drift=kind) for kind in ("steady", "rerated", "dropped")},
        drift=repeats.rate(drift=("rerated", "dropped")),
        tokens=tokens,
        tokens_per_promoted=round(tokens / promoted) if tokens is not None and promoted else None,
    )


def wilson_interval(rate: Rate) -> tuple[float, float]:
    """Wilson's interval."""
    if rate.share is None:
        return 0.0, 1.0
    size, share = rate.whole.number, rate.share
    middle = share + _Z**2 / (2 * size)
    spread = _Z * sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    return round((middle - spread) / (1 + _Z**2 / size), 9), round((middle + spread) / (1 + _Z**2 / size), 9)


def _accuracy_rating(held_up: Rate) -> AccuracyRating:
    if held_up.whole.number < MIN_DECISIONS:
        return AccuracyRating.TOO_FEW
    least, most = wilson_interval(held_up)
    return AccuracyRating.HOLDS_UP if least > 0.5 else AccuracyRating.NOISY if most < 0.5 else AccuracyRating.MIXED


def noisiest_rules(claims: GroupedCounts) -> list[NoisyRule]:
    """Those that people rejected most often."""
    rejected = claims.where(outcome="rejected").by(*TOOL_COLUMNS, "rule")
    worst = nlargest(_MAX_NOISY_RULES, rejected, key=lambda group: sum(cell["n"] for cell in group[1].cells))
    rules = []
    for (*whose, rule), _ in worst:
        side = ToolVariant(*whose)
        own = claims.where(**asdict(side), rule=rule)
        rate = own.where(outcome=_DECIDED).rate(outcome="rejected")
        rules.append(NoisyRule(side, rule, rate, own.count(outcome="undecided")))
    return rules
