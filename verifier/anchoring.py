"""Searches a file for a quote and derives its lines. Claimed lines are only a hint."""

from bisect import bisect_left
from typing import NamedTuple

from verifier import limits
from verifier.report import Lines
from verifier.source_text import SourceText, normalise
from verifier.vocabulary import AnchorRule, Status


class Anchor(NamedTuple):
    status: Status
    lines: Lines | None = None
    rule: AnchorRule | None = None
    candidates: tuple[Lines, ...] = ()  # For an ambiguous quote: every place that it matches.


def anchor(source: SourceText, quote: str, claimed: Lines | None = None) -> Anchor:
    needle = normalise(quote)
    if not needle:
        if claimed is None or source.holds(claimed):
            return Anchor(Status.LOCATED, claimed)
        return Anchor(Status.ABSENT)
    if is_too_wide(needle):
        return Anchor(Status.TOO_WIDE)
    ranges = source.occurrences(needle)
    if not ranges:
        return Anchor(Status.ABSENT)
    if len(ranges) == 1:
        return Anchor(Status.ANCHORED, ranges[0], AnchorRule.ONLY_MATCH)
    return (claimed and _choose_by_claimed_lines(ranges, claimed)) or Anchor(Status.AMBIGUOUS, candidates=tuple(ranges))


def is_too_wide(needle: str) -> bool:
    return len(needle) > limits.QUOTE_CHARACTERS or needle.count("\n") >= limits.QUOTE_LINES


def _choose_by_claimed_lines(ranges: list[Lines], claimed: Lines) -> Anchor | None:
    nearest = ranges[min(bisect_left(ranges, (claimed.start,)), len(ranges) - 1)]
    if nearest.start == claimed.start:
        return Anchor(Status.ANCHORED, nearest, AnchorRule.CLAIMED_LINE)
    if overlapping := [lines for lines in ranges if lines.overlaps(claimed)]:
        return Anchor(Status.ANCHORED, overlapping[0], AnchorRule.OVERLAP) if len(overlapping) == 1 else None
    repaired = [lines for lines in ranges if _overlaps_without_leading_digits(lines, claimed)]
    return Anchor(Status.ANCHORED, repaired[0], AnchorRule.DROPPED_DIGITS) if len(repaired) == 1 else None


def _overlaps_without_leading_digits(lines: Lines, claimed: Lines) -> bool:
    """Models cite 212 for 1212. The claim's own width says how many digits were kept."""
    for modulus in {10 ** len(str(claimed.start)), 10 ** len(str(claimed.end))}:
        start = lines.start % modulus
        if lines.start >= modulus and Lines(start, start + lines.end - lines.start).overlaps(claimed):
            return True
    return False
