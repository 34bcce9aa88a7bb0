"""The difference between two versions of a file, with the line numbers of both."""

from difflib import SequenceMatcher
from typing import NamedTuple

from verifier.sources.places import cut_line

CONTEXT = 3
MAX_COMPARED_LINES = 20_000  # Of each version, between the first and the last line that differ.
_MAX_EQUAL_PAIRS = 2_000_000  # The matcher's time grows with the number of pairs of equal lines.
_SHOWN_BYTES = 1000


class DiffRow(NamedTuple):
    sign: str  # "+", "-", " ", or "" between two hunks.
    old: int | None = None
    new: int | None = None
    text: str = ""

    @property
    def kind(self) -> str:
        return {"+": "added", "-": "removed", " ": "same"}.get(self.sign, "skipped")


def line_diff(old: list[bytes], new: list[bytes]) -> list[DiffRow] | None:
    """None if they are too large to compare."""
    same_start = max(_equal_run(old, new) - CONTEXT, 0)
    same_end = max(_equal_run(old[same_start:][::-1], new[same_start:][::-1]) - 2 * CONTEXT, 0)
    ours, theirs = old[same_start : len(old) - same_end], new[same_start : len(new) - same_end]
    if ours and theirs and max(len(ours), len(theirs)) > MAX_COMPARED_LINES:
        return None
    matcher = SequenceMatcher(None, ours, theirs)
    places: dict[bytes, list[int]] = matcher.b2j  # type: ignore[attr-defined]
    if sum(len(places.get(line, ())) for line in ours) > _MAX_EQUAL_PAIRS:
        return None
    rows: list[DiffRow] = []
    for hunk in matcher.get_grouped_opcodes(CONTEXT):
        rows += [DiffRow("")] if rows else []
        for tag, *ends in hunk:
            rows += _rows(tag, old, new, *(each + same_start for each in ends))
    return rows


def excerpt_diff(excerpt: list[bytes], first_line: int, new: list[bytes]) -> list[DiffRow]:
    """For when only an excerpt is left of the old version. Empty if nothing in the new one is like it."""
    start = max(first_line - 500, 0)
    near = new[start : first_line + 500]
    match = SequenceMatcher(None, excerpt, near, autojunk=False).find_longest_match()
    if not b"".join(excerpt[match.a : match.a + match.size]).strip():
        return []
    start += max(match.b - match.a - 2 * CONTEXT, 0)
    steps = SequenceMatcher(None, excerpt, new[start : start + len(excerpt) + 4 * CONTEXT]).get_opcodes()
    steps = [each for at, each in enumerate(steps) if each[0] != "insert" or 0 < at < len(steps) - 1]
    old = [b""] * (first_line - 1) + excerpt
    shifted = ((tag, a + first_line - 1, b + first_line - 1, c + start, d + start) for tag, a, b, c, d in steps)
    return [row for tag, *ends in shifted for row in _rows(tag, old, new, *ends)]


def _rows(tag: str, old: list[bytes], new: list[bytes], *ends: int) -> list[DiffRow]:
    before, after = range(ends[0], ends[1]), range(ends[2], ends[3])
    if tag == "equal":
        return [DiffRow(" ", a + 1, b + 1, cut_line(new[b], _SHOWN_BYTES)) for a, b in zip(before, after, strict=True)]
    # A minified line shows where it first differs.
    column = _equal_run(old[ends[0]], new[ends[2]]) if len(before) == len(after) == 1 else 0
    removed = [DiffRow("-", at + 1, None, cut_line(old[at], _SHOWN_BYTES, column)) for at in before]
    return removed + [DiffRow("+", None, at + 1, cut_line(new[at], _SHOWN_BYTES, column)) for at in after]


def _equal_run(one: list[bytes] | bytes, other: list[bytes] | bytes) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (ours, theirs) in pairs if ours != theirs), min(len(one), len(other)))
