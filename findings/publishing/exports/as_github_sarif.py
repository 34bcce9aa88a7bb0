"""SARIF for GitHub's code scanning, which opens an alert for every result: it ignores `suppressions`."""

from collections.abc import Iterator

from findings.publishing.exports import as_sarif
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.selection import ExportSelection
from findings.vocabulary import FindingState


def write(selection: ExportSelection) -> Iterator[str]:
    return as_sarif.write(selection, _is_live)


def _is_live(entry: ExportEntry) -> bool:
    if entry.state in (FindingState.REJECTED, FindingState.RETRACTED):
        return False
    if not entry.case:
        return not entry.fixed
    finding = entry.case.finding
    upheld_by_people = finding.suppressed and not finding.branch and entry.state is not FindingState.OPEN
    return not finding.hidden or (upheld_by_people and not entry.case.is_gone)
