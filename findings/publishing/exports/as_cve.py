"""Draft CVE 5 records. Only a numbering authority can issue one, so it fills in the placeholders."""

from collections.abc import Iterator

from findings.evidence.cvss_rubric import CvssScore
from findings.evidence.cwe_names import cwe_label
from findings.publishing.exports import sentences
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.identifiers import advisory_url
from findings.publishing.exports.json_streaming import vulnerability_records, without_empty
from findings.publishing.exports.selection import ExportSelection
from findings.publishing.version_ranges import VersionRange
from verifier.markdown.dialect import has_markup
from verifier.markdown.to_html import to_html
from verifier.text import shorten
from verifier.vocabulary import Severity

_NO_ID, _NO_AUTHORITY = "CVE-0000-0000", "00000000-0000-4000-8000-000000000000"
_TEXT, _MEDIA = 4096, 16_384  # The schema's limits.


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
        descriptions=_formatted("\n\n".join([*notices, advisory.summary or advisory.title, *caution])),
        affected=[_affected(entry)],
        problemTypes=[{"descriptions": problems}] if problems else [],
        metrics=entry.score and _metrics(entry.score),
        configurations=_formatted("\n".join(advisory.preconditions)),
        solutions=_formatted(advisory.fix),
        timeline=[
            {"time": f"{when}T00:00:00Z", "lang": "en", "value": label} for label, when in sentences.dates(entry)
        ],
        credits=[each | {"type": "finder"} for each in _texts(advisory.credit)],
        references=[{"url": advisory_url(entry)}],
    )


def _affected(entry: ExportEntry) -> dict[str, object]:
    advisory = entry.advisory
    ranges, examined, _ = entry.versions
    alone = [{"version": examined, "status": "affected"}] if examined else []
    return without_empty(
        vendor=shorten(advisory.vendor, 512) or "unknown",
        product=shorten(advisory.component or advisory.project, 2048),
        programFiles=sorted({each.exhibit.path for each in entry.exhibits if each.exhibit.status.found}),
        defaultStatus="unknown",
        versions=list(map(_range, ranges)) or alone,
    )


def _range(each: VersionRange) -> dict[str, str]:
    end = {"lessThan": each.fixed} if each.fixed else {"lessThanOrEqual": each.last or "*"}
    return {"version": each.first, "status": "affected", **end, "versionType": "custom"}


def _metrics(score: CvssScore) -> list[dict[str, object]]:
    if score.vector.startswith("CVSS:3.1"):
        fields = {"version": "3.1", "vectorString": score.vector, **_scored("base", score.score)}
        for each in score.adjusted:
            fields |= _scored(each.name, each.score)
        return [{"format": "CVSS", "cvssV3_1": fields}]
    # The schema has no field for another score of CVSS 4.0, and a vector must give the score that stands beside it.
    base = {"version": "4.0", "vectorString": score.base_vector, **_scored("base", score.score)}
    others: list[dict[str, object]] = [
        {"other": {"type": each.name, "content": {"vectorString": score.vector, "score": each.score}}}
        for each in score.adjusted
    ]
    return [{"format": "CVSS", "cvssV4_0": base}, *others]


def _scored(name: str, score: float) -> dict[str, object]:
    return {f"{name}Score": score, f"{name}Severity": Severity.of_score(score).upper() if score else "NONE"}


def _texts(text: str) -> list[dict[str, object]]:
    return [{"lang": "en", "value": shorten(text, _TEXT)}] if text else []


def _formatted(text: str) -> list[dict[str, object]]:
    """As it was typed, and beside that as HTML, which is what the CVE programme's pages show."""
    html = to_html(text) if has_markup(text) or len(text) > _TEXT else ""
    media = [{"type": "text/html", "base64": False, "value": html}] if 0 < len(html) <= _MEDIA else []
    return [each | without_empty(supportingMedia=media) for each in _texts(text)]
