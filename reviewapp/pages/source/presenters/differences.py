"""Changed files, with the findings that stand in their changed lines."""

import time
from collections import defaultdict
from typing import NamedTuple

from findings.models import PinnedSource, Project
from findings.source.differences import ChangedFile, FileDifference, file_difference
from findings.source.margin import Citation, citations_of
from verifier.report import Lines
from verifier.sources.line_diff import DiffRow

_MAX_SECONDS = 3


class ShownChange(NamedTuple):
    file: ChangedFile
    rows: list[tuple[DiffRow, list[Citation]]]  # Each with the findings to show below it.
    left_out: int
    why_none: str
    touched: list[Citation]  # One for each finding with a changed line.


def shown_changes(
    project: Project, old: PinnedSource, new: PinnedSource, files: list[ChangedFile], most_rows: int
) -> list[ShownChange]:
    versions = {(file.path, sha256) for file in files for sha256 in (file.old_hash, file.new_hash) if sha256}
    cited = citations_of(project, versions).by_version if files else {}
    shown, deadline = [], time.monotonic() + _MAX_SECONDS
    for file in files:
        if file.moved_from:
            difference = FileDifference([], f"It was {file.moved_from}, and has not changed.")
        elif time.monotonic() > deadline:
            difference = FileDifference([], "This page has taken long enough. Open the file's difference on its own.")
        else:
            difference = file_difference(project, old, new, file.path)
        sides = [cited.get((file.path, sha256), []) for sha256 in (file.old_hash, file.new_hash)]
        shown.append(_with_findings(file, difference, sides, most_rows))
    return shown


def _with_findings(
    file: ChangedFile, difference: FileDifference, sides: list[list[Citation]], most: int
) -> ShownChange:
    rows, below, touched = difference.rows, defaultdict(list), {}
    for side, citations in enumerate(sides):
        positions = {(row.old, row.new)[side]: at for at, row in enumerate(rows)} if citations else {}
        for each in citations:
            start, end = each.exhibit.lines or Lines(0, 0)
            if found := [positions[line] for line in range(start, min(end, start + 200) + 1) if line in positions]:
                below[found[-1]].append(each)
                if any(rows[at].sign != " " for at in found):
                    touched[each.finding.pk] = each
    listed = [(row, below.get(at, [])) for at, row in enumerate(rows[:most])]
    return ShownChange(file, listed, max(len(rows) - most, 0), difference.why_none, list(touched.values()))
