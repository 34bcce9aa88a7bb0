"""The difference that a run made to a finding's evidence."""

import difflib
from typing import NamedTuple

from findings.evidence.case import FindingCase
from findings.evidence.exhibits import EvidenceChangeData, StoredExhibit, with_excerpts


class DiffLine(NamedTuple):
    sign: str  # "+", "-" or " "
    text: str

    @property
    def kind(self) -> str:
        return {"+": "added", "-": "removed"}.get(self.sign, "same")


def evidence_diff(case: FindingCase) -> list[DiffLine]:
    if not (event := case.last_change):
        return []
    change = EvidenceChangeData.of(event)
    was, now = (_lines(with_excerpts(side, case.excerpts)) for side in (change.was, change.now))
    diff = list(difflib.unified_diff(was, now, n=4, lineterm=""))[3:]
    return [DiffLine(" ", "⋯") if line.startswith("@@") else DiffLine(line[0], line[1:]) for line in diff]


def _lines(exhibits: list[StoredExhibit]) -> list[str]:
    lines = []
    for exhibit in exhibits:
        lines.append(f"── {exhibit.role} in {exhibit.path} ({exhibit.status})")
        if excerpt := exhibit.excerpt:
            lines += f"{excerpt.before}{excerpt.text}\n{excerpt.after}".split("\n")[:-1]
        if feeds := exhibit.feeds:
            lines.append(f"── what leads to it{f' in {feeds.function}' if feeds.function else ''}")
            lines += feeds.excerpt.text.split("\n") if feeds.excerpt else []
    return lines
