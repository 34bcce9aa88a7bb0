"""How a quote differs from the closest code, line by line. Spacing, comments and markers are no difference."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from enum import StrEnum
from typing import NamedTuple

from verifier.code_syntax import Syntax
from verifier.quotes.markup import Freedom, read_quote
from verifier.source_text import normalise
from verifier.text import split_lines


class Side(StrEnum):
    BOTH = "both"
    SOURCE = "source"
    REPORT = "report"


class ComparedLine(NamedTuple):
    side: Side
    text: str
    row: int | None = None  # In the source's code, from 0.


def compare(quote: str, code: str, syntax: Syntax) -> Iterator[ComparedLine]:
    """Each line of code in the source, and before it those of the quote that differ."""
    theirs, ours = _code_lines(quote, syntax, Freedom.FREE), _code_lines(code, syntax, Freedom.LITERAL)
    matcher = SequenceMatcher(None, [each.tokens for each in theirs], [each.tokens for each in ours], autojunk=False)
    for change, first, end, own_first, own_end in matcher.get_opcodes():
        if change != "equal":
            yield from (ComparedLine(Side.REPORT, each.text) for each in theirs[first:end])
        side = Side.BOTH if change == "equal" else Side.SOURCE
        yield from (ComparedLine(side, each.text, each.row) for each in ours[own_first:own_end])


def first_difference(quote: str, code: str, syntax: Syntax) -> int:
    """The first row of the code that the quote lacks, or 0."""
    quoted = {each.tokens for each in _code_lines(quote, syntax, Freedom.FREE)}
    return next((each.row for each in _code_lines(code, syntax, Freedom.LITERAL) if each.tokens not in quoted), 0)


class _CodeLine(NamedTuple):
    row: int
    text: str
    tokens: tuple[str, ...]


def _code_lines(text: str, syntax: Syntax, freedom: Freedom) -> list[_CodeLine]:
    lines = split_lines(text)
    blank = next((row for row, line in enumerate(lines) if line.strip(" \t")), 0)
    reading, by_row = read_quote(normalise(text), syntax, freedom), defaultdict(list)
    for token, row in zip(reading.tokens, reading.rows, strict=True):
        by_row[row + blank].append(token)
    return [_CodeLine(row, lines[row], tuple(tokens)) for row, tokens in by_row.items()]
