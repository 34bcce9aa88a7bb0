"""One row for each finding or publication."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator

from findings.evidence.exhibits import StoredExhibit
from findings.publishing.exports import sentences
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.selection import ExportSelection
from verifier.markdown.dialect import has_markup
from verifier.subjects import subject_of
from verifier.text import shorten, visible, visible_in_prose
from verifier.vocabulary import Role, Status

_CELL = 32_000  # Excel's cells hold 32,767 characters.
_FORMULA = re.compile(r"\t|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_CODE = ("path", "excerpt", "rule", "version", "fixed_in")
_NO_PLACE = StoredExhibit(Role.SINK, "", Status.NO_SOURCE)


def _sink(entry: ExportEntry) -> StoredExhibit:
    return entry.sink.exhibit if entry.sink else _NO_PLACE


_COLUMNS: dict[str, Callable[[ExportEntry], object]] = {
    "id": lambda e: e.finding and e.finding.pk,
    "publication": lambda e: e.published_as,
    "title": lambda e: e.advisory.title,
    "severity": lambda e: e.severity,
    "state": lambda e: e.state,
    "presence": lambda e: e.finding and e.finding.presence,
    "verdict": lambda e: e.advisory.verdict and e.advisory.verdict.verdict,
    "independence": lambda e: e.advisory.verdict and e.advisory.verdict.independence,
    "confirmed": lambda e: "yes" if e.advisory.confirmed else "no",
    "cvss": lambda e: e.score and e.score.score,
    "vector": lambda e: e.score and e.score.vector,
    "cwe": lambda e: " ".join(f"CWE-{number}" for number in e.advisory.cwe),
    "cve": lambda e: e.cve,
    "component": lambda e: e.advisory.component,
    "version": lambda e: e.advisory.last_version,
    "tool": lambda e: e.advisory.tool,
    "rule": lambda e: e.advisory.rule,
    "path": lambda e: _sink(e).path,
    "start_line": lambda e: (lines := _sink(e).lines) and lines.start,
    "end_line": lambda e: (lines := _sink(e).lines) and lines.end,
    "evidence": lambda e: e.sink and _sink(e).status,
    "excerpt": lambda e: _sink(e).text,
    "file_sha256": lambda e: _sink(e).sha256,
    "description": lambda e: e.advisory.summary,
    "decided_by": lambda e: e.decided_by,
    "decided_on": lambda e: e.decided_at and e.decided_at.date(),
    "failed_gate": lambda e: e.decision and e.finding and e.finding.failed_gate,
    "reason": lambda e: e.decision and e.decision.reason,
    "notices": lambda e: "\n".join(map(str, sentences.notices(e))),
    "sent_on": lambda e: e.disclosure.sent_on,
    "acknowledged_on": lambda e: e.disclosure.acknowledged_on,
    "fixed_on": lambda e: e.disclosure.fixed_on,
    "digest": lambda e: e.digest,
    "fixed_in": lambda e: e.disclosure.fixed_in,
    "embargo_until": lambda e: e.embargo,
    "amendments": lambda e: "\n".join(map(": ".join, sentences.amendments(e))),
    "subject": lambda e: subject_of(e.advisory.about).name,
    "subject_facts": lambda e: "\n".join(map(": ".join, sentences.subject_facts(e.advisory))),
}


def write(selection: ExportSelection) -> Iterator[str]:
    yield _row(_COLUMNS)
    for entry in selection.entries():
        yield _row(_shown(name, value(entry)) for name, value in _COLUMNS.items())


def _shown(column: str, value: object) -> str:
    """Prose keeps its direction marks, unless it holds code."""
    text = "" if value is None else str(value)
    as_code, as_prose = visible(text), visible_in_prose(text)
    return as_code if as_code == as_prose or column in _CODE or has_markup(text) else as_prose


def _row(values: Iterable[str]) -> str:
    line = io.StringIO()
    # Every cell is quoted: a spreadsheet that splits on semicolons must not find a formula inside one.
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(_cell, values))
    return line.getvalue()


def _cell(value: str) -> str:
    text = shorten(value, _CELL)
    return "'" + text if _FORMULA.match(text) else text
