"""Splits a source file into pages of highlighted lines."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from findings.evidence.exhibits import StoredExhibit
from reviewapp.pages.components.highlight import CodeLine, highlight
from verifier.report import Lines
from verifier.sources.places import column_of_excerpt, cut_line

LINES_PER_PAGE = 2000
MAX_LINE_CHARACTERS = 4000
_MAX_PAGE_BYTES = 1_000_000


class FileWindow(NamedTuple):
    sha256: str
    length: int
    code: list[CodeLine]
    earlier: int  # A line of the page before, or 0.
    later: int


def file_window(
    path: str,
    sha256: str,
    lines: list[bytes],
    line: int,
    cited: Sequence[Lines],
    columns: Mapping[int, int] | None = None,
) -> FileWindow:
    first = (max(min(line, len(lines)), 1) - 1) // LINES_PER_PAGE * LINES_PER_PAGE + 1
    later = first + LINES_PER_PAGE if first + LINES_PER_PAGE <= len(lines) else 0
    code = shown_lines(path, lines, Lines(first, first + LINES_PER_PAGE - 1), cited, columns or {})
    return FileWindow(sha256, len(lines), code, first - 1, later)


def shown_lines(
    path: str, lines: list[bytes], wanted: Lines, cited: Sequence[Lines], columns: Mapping[int, int]
) -> list[CodeLine]:
    """`columns` says, by line, which part of a long line is kept."""
    window = lines[wanted.start - 1 : wanted.end]
    is_heavy = sum(min(len(each), MAX_LINE_CHARACTERS) for each in window) > _MAX_PAGE_BYTES
    limit = _MAX_PAGE_BYTES // LINES_PER_PAGE if is_heavy else MAX_LINE_CHARACTERS
    shown = [cut_line(each, limit, columns.get(number, 0)) for number, each in enumerate(window, wanted.start)]
    return highlight(path, shown, wanted.start, cited)


def cited_columns(lines: list[bytes], exhibits: Iterable[StoredExhibit]) -> dict[int, int]:
    """Of the exhibits that cite a part of a minified line. They need their excerpts."""
    return {
        each.lines.start: column
        for each in exhibits
        if each.lines and each.excerpt and each.lines.start <= len(lines)
        if (column := column_of_excerpt(lines[each.lines.start - 1], each.excerpt.text))
    }
