"""The change of the source by which a finding is gone."""

from typing import NamedTuple

from findings.evidence.case import FindingCase
from findings.evidence.exhibits import StoredExhibit
from findings.models import PinnedSource, Project, Run
from findings.source.differences import lines_in
from findings.source.file_lists import listing_of
from findings.source.pinning import SourceUnavailable
from findings.source.read_files import masked_text, revision_of
from verifier.sources.line_diff import DiffRow, excerpt_diff, line_diff
from verifier.sources.places import lines_of
from verifier.vocabulary import Presence, Role

_ROWS_AROUND = 12


class RemovingChange(NamedTuple):
    before: Run
    after: Run
    path: str
    rows: list[DiffRow]  # Those nearest to the sink.
    note: str = ""


def change_that_removed(case: FindingCase) -> RemovingChange | None:
    absences = case.finding.absences.filter(branch=case.finding.branch, presence=Presence.GONE)
    absence = absences.select_related("run__source").first()
    found = [each.exhibit for each in case.exhibits if each.exhibit.status.found and each.exhibit.lines]
    sink = next((each for each in found if each.role is Role.SINK), found[0] if found else None)
    if not (absence and absence.run.source and sink and (before := revision_of(case))):
        return None
    try:
        rows, note = _difference(case.project, sink, before.source, absence.run.source)
    except SourceUnavailable as cause:
        rows, note = [], str(cause)
    return RemovingChange(before, absence.run, sink.path, rows, note)


def _difference(
    project: Project, sink: StoredExhibit, old: PinnedSource | None, new: PinnedSource
) -> tuple[list[DiffRow], str]:
    assert sink.lines
    if sink.path not in listing_of(new):
        return [], "The file was deleted."
    after = lines_in(project, new, sink.path)
    try:
        rows = line_diff(lines_of(masked_text(project, sink.path, sink.sha256, old)), after)
    except SourceUnavailable:
        rows = None
    if rows is None and (excerpt := sink.excerpt):
        kept = lines_of(f"{excerpt.before}{excerpt.text}\n{excerpt.after}".encode())
        rows = excerpt_diff(kept, sink.lines.start - excerpt.before.count("\n"), after)
        return rows, "Only the stored excerpt of the earlier file could be compared." + " None of it is left." * (
            not rows
        )
    if not rows:
        return [], "The file has not changed."
    line = sink.lines.start
    nearest = min(range(len(rows)), key=lambda at: abs((rows[at].old or -len(after) - line) - line))
    return rows[max(nearest - _ROWS_AROUND, 0) : nearest + 2 * _ROWS_AROUND], ""
