"""Sums a survey up by folder."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import nsmallest

from findings.coverage.survey import CoverageSurvey
from findings.coverage.values import CoverageGap, CoverageTotals, FolderEntry, FolderPage

ENTRIES_PER_PAGE = 200
LISTED_GAPS = 50


@dataclass(slots=True)
class _FolderTotal:
    figures: CoverageTotals = field(default_factory=CoverageTotals)
    entries: list[FolderEntry] = field(default_factory=list)
    gaps: list[CoverageGap] = field(default_factory=list)
    gap_count: int = 0

    def add(self, entry: FolderEntry, gaps: list[CoverageGap], gap_count: int) -> None:
        self.entries.append(entry)
        self.figures.add(entry.figures)
        self.gaps += gaps
        self.gap_count += gap_count


def folder_pages(survey: CoverageSurvey) -> Iterator[FolderPage]:
    """Every page of every folder, the deepest first."""
    outside = survey.gaps_outside_tree()
    sums = defaultdict(_FolderTotal, {"": _FolderTotal(gaps=outside, gap_count=len(outside))})
    for path, figures, listed in survey.files():
        parent, name = _split(path)
        gaps = [listed] if listed.state.is_gap else []
        sums[parent].add(FolderEntry(name, figures, listed.detail), gaps, len(gaps))
    for path in list(sums):
        while path and (path := _split(path)[0]) not in sums:
            sums[path] = _FolderTotal()
    for path in sorted(sums, key=len, reverse=True):
        total = sums[path]
        gaps = nsmallest(LISTED_GAPS, total.gaps, key=lambda gap: gap.order)
        if path:
            parent, name = _split(path)
            sums[parent].add(FolderEntry(name, total.figures), gaps, total.gap_count)
        total.entries.sort(key=lambda entry: (not entry.is_folder, entry.name))
        starts = range(0, len(total.entries) or 1, ENTRIES_PER_PAGE)
        for page, start in enumerate(starts, 1):
            yield FolderPage(
                path=path,
                figures=total.figures,
                entries=total.entries[start : start + ENTRIES_PER_PAGE],
                page=page,
                pages=len(starts),
                gaps=gaps,
                gap_count=total.gap_count,
            )


def _split(path: str) -> tuple[str, str]:
    cut = path.rfind("/", 0, -1) + 1
    return path[:cut], path[cut:]
