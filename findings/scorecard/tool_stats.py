"""Each tool, model and prompt: what became of its claims and quotes."""

from heapq import nlargest
from math import sqrt
from typing import Any

from msgspec.structs import asdict

from findings.scorecard.counts import Cells
from findings.scorecard.figures import NoisyRule, Rate, Record, Reviewer, Side
from findings.scorecard.sql_queries import REVIEWER
from verifier.vocabulary import FailedGate, Severity

FEWEST_DECISIONS = 10
GATES = (*(gate.value for gate in FailedGate), "retracted")
_RULES = 10
_DECIDED = ("promoted", "rejected")
_SEVERITIES = [severity.value for severity in reversed(Severity)]
_Z = 1.96  # For 95%.


def reviewers(runs: list[dict[str, Any]], claims: Cells, quotes: Cells, repeats: Cells) -> list[Reviewer]:
    """By the share of claims that surely hold up, so that 40 of 50 stands above 2 of 2."""
    listed = []
    for totals in runs:
        side = Side(*(totals[column] for column in REVIEWER))
        listed.append(_reviewer(side, totals, *(cells.where(**asdict(side)) for cells in (claims, quotes, repeats))))
    return sorted(listed, key=lambda r: (r.record is Record.TOO_FEW, -bounds(r.held_up)[0], -r.claims.number, r.side))


def _reviewer(side: Side, runs: dict[str, Any], claims: Cells, quotes: Cells, repeats: Cells) -> Reviewer:
    held_up = claims.where(outcome=_DECIDED).rate(outcome="promoted")
    rated = claims.where(rated=("lower", "same", "higher"))
    tokens, promoted = runs["tokens"], held_up.part.number
    return Reviewer(
        side=side,
        runs=runs["runs"],
        unfinished_runs=runs["unfinished"],
        record=_record(held_up),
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


def bounds(rate: Rate) -> tuple[float, float]:
    """Wilson's interval."""
    if rate.share is None:
        return 0.0, 1.0
    size, share = rate.whole.number, rate.share
    middle = share + _Z**2 / (2 * size)
    spread = _Z * sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    return round((middle - spread) / (1 + _Z**2 / size), 9), round((middle + spread) / (1 + _Z**2 / size), 9)


def _record(held_up: Rate) -> Record:
    if held_up.whole.number < FEWEST_DECISIONS:
        return Record.TOO_FEW
    least, most = bounds(held_up)
    return Record.HOLDS_UP if least > 0.5 else Record.NOISY if most < 0.5 else Record.MIXED


def noisiest_rules(claims: Cells) -> list[NoisyRule]:
    """Those that people rejected most often."""
    rejected = claims.where(outcome="rejected").by(*REVIEWER, "rule")
    worst = nlargest(_RULES, rejected, key=lambda group: sum(cell["n"] for cell in group[1].cells))
    rules = []
    for (*whose, rule), _ in worst:
        side = Side(*whose)
        own = claims.where(**asdict(side), rule=rule)
        rate = own.where(outcome=_DECIDED).rate(outcome="rejected")
        rules.append(NoisyRule(side, rule, rate, own.count(outcome="undecided")))
    return rules
