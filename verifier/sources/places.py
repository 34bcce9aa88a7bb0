"""Lines and columns in a file's masked text, which is UTF-8 with line feeds. A column counts bytes, from 0."""

from typing import NamedTuple

from verifier.report import Exhibit, Lines
from verifier.source_text import SourceText

_SHOWN_BYTES = 400
_LEAD = 80  # Shown before the place, where a line is cut.


class Place(NamedTuple):
    """A match, with its line around it."""

    path: str
    line: int
    column: int
    before: str
    match: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.match + self.after


class PlaceFinder:
    """For offsets in one file. It is quickest if they ascend."""

    def __init__(self, path: str, data: bytes) -> None:
        self._path, self._data = path, data
        self._offset, self._line = 0, 1

    def at(self, start: int, end: int) -> Place:
        data = self._data
        if start < self._offset:
            self._offset, self._line = 0, 1
        self._line, self._offset = self._line + data.count(b"\n", self._offset, start), start
        line_start, line_end = data.rfind(b"\n", 0, start) + 1, data.find(b"\n", start)
        first = line_start if line_end - line_start <= _SHOWN_BYTES else max(start - _LEAD, line_start)
        last = min(line_end, first + _SHOWN_BYTES)
        end = min(end, last)
        before, match, after = (
            each.decode(errors="ignore") for each in (data[first:start], data[start:end], data[end:last])
        )
        before, after = "…" * (first > line_start) + before, after + "…" * (last < line_end)
        return Place(self._path, self._line, start - line_start, before, match, after)


def lines_of(data: bytes) -> list[bytes]:
    return data.split(b"\n")[:-1]


def offset_of(lines: list[bytes], line: int, column: int | None) -> int:
    """Without a column, that of the line's first word."""
    text = lines[line - 1]
    within = len(text) - len(text.lstrip()) if column is None else min(column, len(text))
    return sum(map(len, lines[: line - 1])) + line - 1 + within


def cut_line(line: bytes, limit: int, column: int = 0) -> str:
    """A line that is too long keeps its part around `column`."""
    first = max(min(column, len(line)) - _LEAD, 0) if len(line) > limit else 0
    return "…" * (first > 0) + line[first : first + limit].decode(errors="ignore") + "…" * (first + limit < len(line))


def column_of_excerpt(line: bytes, excerpt: str) -> int | None:
    """Where the cited part stands in a line from which an exhibit's excerpt was cut. None if it is the line's start."""
    start = line.find(excerpt[1:1000].removesuffix("…").partition("\n")[0].encode()) if excerpt.startswith("…") else -1
    return start + len(excerpt[1 : _LEAD + 1].encode()) if start >= 0 else None


def cited_part(text: SourceText, exhibit: Exhibit, lines: Lines | None) -> str:
    """For an exhibit with no quote: the text from its column on, by which a minified line is cut at the right place."""
    columns = exhibit.columns or (text.columns_of(exhibit.span) if exhibit.span else None)
    if not (lines and columns and text.holds(lines)) or len(line := text.lines[lines.start - 1]) <= _SHOWN_BYTES:
        return ""
    start = max(columns.start - 1, 0)
    parts = (
        line[start : start + length] for length in (_SHOWN_BYTES, _LEAD, 20)
    )  # A longer one may run into a secret.
    return next((each for each in parts if each in text.redacted_lines[lines.start - 1]), "")
