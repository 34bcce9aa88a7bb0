"""One file, with what the project knows of it in the margin."""

from collections import defaultdict
from typing import NamedTuple

from django.http import QueryDict

from findings.evidence.exhibits import StoredExhibit, load_excerpts, with_excerpts
from findings.models import Finding, Gap, Project, Unknown
from findings.source.margin import MAX_LISTED, Citation, citations_of, gaps_over, open_unknowns_of
from reviewapp.http import whole_number
from reviewapp.pages.components.highlight import CodeLine
from reviewapp.pages.source.presenters.file_window import MAX_LINE_CHARACTERS, FileWindow, cited_columns, file_window
from verifier.report import Lines
from verifier.vocabulary import Role


class MarginNote(NamedTuple):
    citation: Citation
    unknowns: list[Unknown]


class FileRow(NamedTuple):
    line: CodeLine
    picked: bool
    notes: list[MarginNote]  # Shown below the line.


class FilePage(NamedTuple):
    window: FileWindow
    rows: list[FileRow]
    picked: Lines | None
    findings: list[Citation]  # One for each, by line.
    elsewhere: list[Finding]
    has_more: bool
    gaps: list[Gap]
    unknowns: list[Unknown]  # Those that stand at no line.


def requested_lines(query: QueryDict) -> Lines | None:
    """`line=10` or `line=10-20`."""
    start, end = map(whole_number, query.get("line", "").partition("-")[::2])
    return Lines(*sorted((start, end or start))) if start else None


def file_page(
    project: Project, path: str, sha256: str, lines: list[bytes], query: QueryDict, own: Finding | None
) -> FilePage:
    """Coming from a finding, only its own lines are marked as cited."""
    picked, found, unknowns = (
        requested_lines(query),
        citations_of(project, {(path, sha256)}),
        open_unknowns_of(project, path),
    )
    citations = sorted(found.by_version.get((path, sha256), []), key=lambda each: each.exhibit.lines or Lines(0, 0))
    marked = [each.exhibit for each in citations if each.finding == own or not (own or each.finding.hidden)]
    columns = _columns(project, lines, marked)
    if picked and "column" in query:
        columns[picked.start] = whole_number(query.get("column"))
    cited = [each.lines for each in marked if each.lines]
    window = file_window(path, sha256, lines, picked.start if picked else 1, cited, columns)
    notes, waiting = defaultdict(list), defaultdict(list)
    for unknown in unknowns:
        waiting[unknown.finding_id].append(unknown)
    for each in citations:
        assert each.exhibit.lines
        notes[min(each.exhibit.lines.end, each.exhibit.lines.start + 5)].append(
            MarginNote(each, waiting.pop(each.finding.pk, []))
        )
    rows = [
        FileRow(line, bool(picked and picked.start <= line.number <= picked.end), notes.get(line.number, []))
        for line in window.code
    ]
    return FilePage(
        window,
        rows,
        picked,
        _one_for_each(citations),
        [each for each in found.elsewhere if not each.hidden][:MAX_LISTED],
        found.has_more,
        gaps_over(project, path),
        [each for each in unknowns if each.finding_id in waiting],
    )


def _one_for_each(citations: list[Citation]) -> list[Citation]:
    """A finding's sink, if that is here."""
    chosen = {each.finding.pk: each for each in sorted(citations, key=lambda each: each.exhibit.role is Role.SINK)}
    return [each for each in citations if chosen[each.finding.pk] is each]


def _columns(project: Project, lines: list[bytes], exhibits: list[StoredExhibit]) -> dict[int, int]:
    minified = [
        each
        for each in exhibits
        if each.lines
        and any(len(line) > MAX_LINE_CHARACTERS for line in lines[each.lines.start - 1 : each.lines.start])
    ]
    return cited_columns(lines, with_excerpts(minified, load_excerpts(project.pk, minified)))
