"""One step of following the code from a finding: a function, and the places that name it."""

from itertools import islice
from typing import NamedTuple

from findings.source.index.reading import SourceIndex
from findings.source.read_files import masked_text
from findings.source.symbols import Near, Symbol, class_of, look_up
from reviewapp.pages.components.highlight import CodeLine
from reviewapp.pages.source.presenters.file_window import shown_lines
from reviewapp.pages.source.presenters.source_page import SourcePage
from verifier import limits
from verifier.report import Lines
from verifier.sources.places import PlaceFinder, cut_line, lines_of, offset_of
from verifier.symbols.grammars import grammar_of
from verifier.symbols.outline import Outline, Part, called_as, outline_of
from verifier.symbols.references import NAME

MAX_HITS = 200
_MAX_FUNCTION_LINES = 300
_DECORATORS = (b"@", b"[", b"#[")
_AROUND = 8  # Lines on each side, where no function holds the place.


class ReadFile(NamedTuple):
    path: str
    data: bytes
    outline: Outline | None


class Enclosing(NamedTuple):
    path: str
    lines: Lines  # The place itself.
    part: Part | None
    code: list[CodeLine]
    is_cut: bool
    decorators: list[str]
    is_parsed: bool

    @property
    def near(self) -> Near:
        return Near(self.path, class_of(self.part))


def read_file(page: SourcePage, index: SourceIndex | None, path: str, sha256: str) -> ReadFile:
    file = index.tree.by_path.get(path) if index else None
    if index and file and file.sha256 == sha256 and (outlined := index.outlined(file)):
        return ReadFile(path, outlined.data, outlined.outline)
    data, grammar = masked_text(page.access.project, path, sha256, page.pinned), grammar_of(path)
    return ReadFile(
        path, data, outline_of(data, grammar) if grammar and len(data) <= limits.PARSED_FILE_BYTES else None
    )


def enclosing(file: ReadFile, at: Lines, column: int | None) -> Enclosing | None:
    """None if the file has no such line."""
    if at.start > len(lines := lines_of(file.data)):
        return None
    offset = offset_of(lines, at.start, column)
    part = file.outline.part_at(offset) if file.outline else None
    whole, decorators = Lines(max(at.start - _AROUND, 1), at.end + _AROUND), []
    if part:
        finder = PlaceFinder(file.path, file.data)
        first, named, last = (finder.at(each, each).line for each in (part.start, part.name_at, part.end - 1))
        whole = Lines(first, last)
        heads = (each.strip() for each in lines[first - 1 : named - 1])
        heads = (each + "…)".encode() * each.endswith((b",", b"(")) for each in heads if each.startswith(_DECORATORS))
        decorators = [cut_line(each, 100) for each in islice(heads, 3)]
    start = max(min(at.start - _MAX_FUNCTION_LINES // 2, whole.end - _MAX_FUNCTION_LINES + 1), whole.start)
    shown = Lines(start, min(whole.end, start + _MAX_FUNCTION_LINES - 1))
    code = shown_lines(file.path, lines, shown, [at], {at.start: column or 0})
    return Enclosing(file.path, at, part, code, shown != whole, decorators, file.outline is not None)


def callers_of(index: SourceIndex, place: Enclosing) -> Symbol | None:
    name = called_as(place.part.full_name) if place.part else ""
    return look_up(index, name, place.near, MAX_HITS) if NAME.fullmatch(name) else None
