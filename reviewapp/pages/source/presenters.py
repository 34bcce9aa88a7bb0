"""Splits a source file into pages of highlighted lines."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewapp.pages.components.highlight import CodeLine, highlight
from verifier.report import Lines
from verifier.source_text import SourceText
from verifier.text import shorten

LINES_PER_PAGE = 2000
MAX_LINE_CHARACTERS = 4000


class FileWindow(NamedTuple):
    sha256: str
    length: int
    code: list[CodeLine]
    earlier: int  # A line of the page before, or 0.
    later: int


def file_window(path: str, sha256: str, text: SourceText, line: int, cited: Sequence[Lines]) -> FileWindow:
    lines = [] if text.binary else text.redacted_lines
    first = (max(min(line, len(lines)), 1) - 1) // LINES_PER_PAGE * LINES_PER_PAGE + 1
    shown = [shorten(each, MAX_LINE_CHARACTERS) for each in lines[first - 1 : first - 1 + LINES_PER_PAGE]]
    later = first + LINES_PER_PAGE if first + LINES_PER_PAGE <= len(lines) else 0
    return FileWindow(sha256, len(lines), highlight(path, shown, first, cited), first - 1, later)
