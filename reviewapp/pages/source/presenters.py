"""As much of a whole file as one page shows."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewapp.pages.components.highlight import CodeLine, highlight
from verifier.report import Lines
from verifier.source_text import SourceText
from verifier.text import shorten

LINES = 2000
LINE_CHARACTERS = 4000


class Window(NamedTuple):
    sha256: str
    length: int
    code: list[CodeLine]
    earlier: int  # A line of the page before, or 0.
    later: int


def window_on(path: str, sha256: str, text: SourceText, line: int, cited: Sequence[Lines]) -> Window:
    lines = [] if text.binary else text.redacted_lines
    first = (max(min(line, len(lines)), 1) - 1) // LINES * LINES + 1
    shown = [shorten(each, LINE_CHARACTERS) for each in lines[first - 1 : first - 1 + LINES]]
    later = first + LINES if first + LINES <= len(lines) else 0
    return Window(sha256, len(lines), highlight(path, shown, first, cited), first - 1, later)
