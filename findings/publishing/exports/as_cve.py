"""Draft CVE 5 records. Only a numbering authority can issue one, so it fills in the placeholders."""

from collections.abc import Iterator

from findings.evidence.cvss_rubric import CvssScore
from findings.evidence.cwe_names import cwe_label
from findings.publishing.exports import sentences
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.identifiers import advisory_url
from findings.publishing.exports.json_streaming import vulnerability_records, without_empty
from findings.publishing.exports.selection import ExportSelection
from verifier.text import shorten

_NO_ID, _NO_AUTHORITY = "CVE-0000-0000", "00000000-0000-4000-8000-000000000000"
_TEXT, _VERSION = 4096, 1024  # The schema's limits.


def write(selection: ExportSelection) -> Iterator[str]:
    return vulnerability_records(selection, _record)


def _record(entry: ExportEntry) -> dict[str, object]:
    retraction = entry.retraction
    content = {"rejectedReasons": _texts(retraction.text)} if retraction else _content(entry)
    draft = without_empty(
        state=entry.state,
        note="A draft. A CVE numbering authority supplies the ids and publishes it.",
        name=entry.name,
        severity=entry.severity,
        notices=list(map(str, sentences.notices(entry))),  # A rejected record has no other place for its embargo.
    )
    return {
        "dataType": "CVE_RECORD",
        "dataVersion": "5.1",
        "cveMetadata": {
            "cveId": entry.cve or _NO_ID,
            "assignerOrgId": _NO_AUTHORITY,
            "state": "REJECTED" if retraction else "PUBLISHED",  # The schema knows no other.
        },
        "containers": {"cna": {"providerMetadata": {"orgId": _NO_AUTHORITY}, **content, "x_draft": draft}},
    }


def _content(entry: ExportEntry) -> dict[str, object]:
    advisory = entry.advisory
    notices = [str(each) for each in (sentences.unpublished(entry), *sentences.notices(entry)) if each]
    caution = [] if advisory.confirmed else [sentences.confirmation(advisory) + "."]
    problems = [
        {"lang": "en", "type": "CWE", "cweId": f"CWE-{number}", "description": cwe_label(number)}
        for number in dict.fromkeys(advisory.cwe)
        if 0 < number < 100_000
    ]
    return without_empty(
        title=shorten(advisory.title, 256),
        descriptions=_texts("\n\n".join([*notices, advisory.summary or advisory.title, *caution])),
        affected=[_affected(entry)],
        problemTypes=[{"descriptions": problems}] if problems else [],
        metrics=entry.score and [_metric(entry.score)],
        configurations=_texts("\n".join(advisory.preconditions)),
        solutions=_texts(advisory.fix),
        timeline=[
            {"time": f"{when}T00:00:00Z", "lang": "en", "value": label} for label, when in sentences.dates(entry)
        ],
        credits=[each | {"type": "finder"} for each in _texts(advisory.credit)],
        references=[{"url": advisory_url(entry)}],
    )


def _affected(entry: ExportEntry) -> dict[str, object]:
    advisory = entry.advisory
    first, last, fixed = (text[:_VERSION] for text in entry.versions)
    end = {"lessThan": fixed} if fixed else {"lessThanOrEqual": last or "*"} if first else {}
    version = {"version": first or last, "status": "affected", **end, **({"versionType": "custom"} if end else {})}
    return without_empty(
        vendor=shorten(advisory.vendor, 512) or "unknown",
        product=shorten(advisory.component or advisory.project, 2048),
        programFiles=sorted({each.exhibit.path for each in entry.exhibits if each.exhibit.status.found}),
        defaultStatus="unknown",
        versions=[version] if first or last else [],
    )


def _metric(score: CvssScore) -> dict[str, object]:
    version, band = score.vector[5:8], score.severity.upper() if score.score else "NONE"
    fields = {"version": version, "vectorString": score.vector, "baseScore": score.score, "baseSeverity": band}
    return {"format": "CVSS", f"cvssV{version.replace('.', '_')}": fields}


def _texts(text: str) -> list[dict[str, str]]:
    return [{"lang": "en", "value": shorten(text, _TEXT)}] if text else []
