"""Finds which statement an exhibit means, on lines that hold several."""

from bisect import bisect_left
from collections.abc import Iterator

from verifier.mojibake import comparable
from verifier.report import Columns, Exhibit, Lines
from verifier.source_text import SourceText, normalise

# Tools count columns in characters, in UTF-16's units or in bytes, and few say which. Each has its bytes to a unit.
_UNITS = {"utf-32-le": 4, "utf-16-le": 2, "utf-8": 1}


def cited_statement(text: SourceText, lines: Lines, exhibit: Exhibit) -> int | None:
    """Its index, by the columns or else the quote. None unless they lie in one. `lines` are where it was found."""
    claimed, columns = exhibit.lines, exhibit.columns
    if exhibit.span and not claimed:
        claimed, columns = text.lines_of(exhibit.span), text.columns_of(exhibit.span)
    by_columns = _at_columns(text, lines, columns) if columns and claimed == lines else ()
    for places in (by_columns, _at_quote(text, lines, comparable(normalise(exhibit.quote)))):
        statements = {each[0] for start, end in places if len(each := _statements_between(text, start, end)) == 1}
        if len(statements) == 1:
            return statements.pop()
    return None


def _at_columns(text: SourceText, lines: Lines, columns: Columns) -> Iterator[tuple[int, int]]:
    first, last = text.compared_lines[lines.start - 1], text.compared_lines[lines.end - 1]
    for encoding, width in _UNITS.items():
        start, end = (
            len(line[:column].encode(encoding)[: width * max(column - 1, 0)].decode(encoding, "ignore"))
            for line, column in ((first, columns.start), (last, columns.end or 4 * len(last) + 1))
        )
        yield text.line_offsets[lines.start - 1] + start, text.line_offsets[lines.end - 1] + end
        if first.isascii() and last.isascii():
            return


def _at_quote(text: SourceText, lines: Lines, quote: str) -> Iterator[tuple[int, int]]:
    line = text.compared_lines[lines.start - 1]
    if quote and line.count(quote) == 1:
        start = text.line_offsets[lines.start - 1] + line.index(quote)
        yield start, start + len(quote)


def _statements_between(text: SourceText, start: int, end: int) -> range:
    """Empty unless a token begins at `start`: else the place was counted in another unit, or in other code."""
    offsets = text.token_offsets
    tokens = range(bisect_left(offsets, start), bisect_left(offsets, end))
    return text.code.statements_of(tokens) if tokens and offsets[tokens.start] == start else range(0)
