"""SARIF 2.1.0, as one run. It carries people's decisions, and its snippets anchor again when it is read back."""

import json
from collections.abc import Callable, Iterator
from urllib.parse import quote

from findings.evidence.exhibits import StoredExhibit
from findings.publishing.exports import sentences
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.identifiers import timestamp
from findings.publishing.exports.json_streaming import json_array, json_object_start, without_empty
from findings.publishing.exports.selection import ExportSelection
from findings.vocabulary import FindingState
from verifier.markdown.dialect import has_markup
from verifier.markdown.to_commonmark import escape_paragraphs, to_commonmark
from verifier.published_advisory import quotes_in
from verifier.report import Endpoint, Lines, Secret
from verifier.subjects.endpoint import place_of
from verifier.text import shorten
from verifier.vocabulary import Presence, Role, Severity

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_RULES = 25_000  # They are held until the end, and GitHub takes no more.
_DESCRIPTION = 1000  # Characters. GitHub's limit is 1,024.
_LEVELS = {Severity.CRITICAL: "error", Severity.HIGH: "error", Severity.MEDIUM: "warning"}
_SCORES = {Severity.CRITICAL: 9.5, Severity.HIGH: 8.0, Severity.MEDIUM: 5.5, Severity.LOW: 2.0, Severity.INFO: 0.0}


def write(selection: ExportSelection, wanted: Callable[[ExportEntry], bool] = lambda entry: True) -> Iterator[str]:
    rules: dict[str, dict[str, object]] = {}

    def results() -> Iterator[dict[str, object]]:
        for entry in filter(wanted, selection.entries()):
            if (rule := _rule_id(entry)) not in rules and len(rules) < _RULES:  # The most severe comes first.
                rules[rule] = _rule(entry)
            yield _result(entry)

    yield json_object_start({"$schema": _SCHEMA, "version": "2.1.0"}, "runs") + '[{"results": '
    yield from json_array(results())
    tool = {"driver": {"name": "Proofdesk", "rules": list(rules.values())}}
    if selection.stated_left_out:
        yield ',\n"properties": ' + json.dumps({"embargoedLeftOut": selection.stated_left_out})
    yield ',\n"tool": ' + json.dumps(tool) + "}]}\n"


def _rule_id(entry: ExportEntry) -> str:
    return entry.advisory.rule or "finding"


def _rule(entry: ExportEntry) -> dict[str, object]:
    """GitHub needs all three texts. A publication has only its own words."""
    described = entry.case.discovery.described if entry.case and not entry.publication else None
    name = (described and described.name) or entry.advisory.title
    told = (described and described.help) or name
    return {
        "id": _rule_id(entry),
        "shortDescription": {"text": shorten(name, _DESCRIPTION)},
        "fullDescription": {"text": shorten(told, _DESCRIPTION)},
        "help": {"text": shorten(told, 4 * _DESCRIPTION)},
        "properties": {"security-severity": _security_severity(entry), "tags": ["security"]},
    }


def _stand_in(entry: ExportEntry) -> dict[str, object]:
    """GitHub refuses a result with no location, or with a web address as one."""
    about, advisory = entry.advisory.about, entry.advisory
    name = advisory.component or entry.project.slug
    if isinstance(about, Endpoint):
        name = (place := place_of(about.address)).host + (place.path if place.scheme else "")
    elif about:
        name = about.path or about.within.rpartition("://")[2] or name
    line = about.line if isinstance(about, Secret) and about.line else 1
    return {"physicalLocation": {"artifactLocation": {"uri": quote(name.strip("/"))}, "region": {"startLine": line}}}


def _security_severity(entry: ExportEntry) -> str:
    score = entry.score
    return str(score.score if score and score.severity is entry.severity else _SCORES[entry.severity])


def _result(entry: ExportEntry) -> dict[str, object]:
    advisory, finding = entry.advisory, entry.finding
    placed = [each.exhibit for each in entry.exhibits if each.exhibit.path]
    sink = min(placed, key=lambda each: each.role is not Role.SINK, default=None)
    path = [each for each in placed if each.role is not Role.CONTEXT]
    flow = [{"location": _location(each, entry)} for each in path] if path not in ([], [sink]) else []
    beside = [each for each in placed if each.role is Role.CONTEXT and each is not sink]
    message = (
        advisory.summary
        if advisory.summary.partition("\n")[0] == advisory.title
        else f"{advisory.title}\n\n{advisory.summary}"
    )
    notices = list(map(str, sentences.notices(entry)))
    formatted = has_markup(advisory.summary) and "\n\n".join([to_commonmark(message), *map(escape_paragraphs, notices)])
    return without_empty(
        ruleId=_rule_id(entry),
        level=_LEVELS.get(entry.severity, "note"),
        message={"text": "\n\n".join([message.strip(), *notices]), **({"markdown": formatted} if formatted else {})},
        locations=[_location(sink, entry) if sink else _stand_in(entry)],
        codeFlows=[{"threadFlows": [{"locations": flow}]}] if flow else [],
        relatedLocations=[_location(each, entry) | {"id": position} for position, each in enumerate(beside, 1)],
        # Publishing a finding must not make it a new result for whoever tracks these.
        partialFingerprints={"proofdesk/v1": f"#{entry.case.finding.pk}" if entry.case else entry.name},
        baselineState="absent" if entry.case and finding and finding.presence == Presence.GONE else None,
        suppressions=_suppressions(entry),
        properties={
            "security-severity": _security_severity(entry),
            "tags": [f"external/cwe/cwe-{number}" for number in dict.fromkeys(advisory.cwe)],
            "proofdesk": _decision(entry),
            **({} if sink else {"synthetic_location": True}),
        },
    )


def _suppressions(entry: ExportEntry) -> list[dict[str, object]]:
    if entry.state in (FindingState.REJECTED, FindingState.RETRACTED):
        why = entry.retraction.text if entry.retraction else entry.decision and entry.decision.reason
        return [without_empty(kind="external", status="accepted", justification=why)]
    if entry.state is FindingState.OPEN and entry.finding and entry.finding.suppressed:
        return [{"kind": "external", "justification": "The tool's own report suppressed it. Nobody has decided."}]
    return []


def _decision(entry: ExportEntry) -> dict[str, object]:
    advisory, finding = entry.advisory, entry.finding
    return without_empty(
        finding=finding and finding.pk,
        state=entry.state,
        severity=entry.severity,
        vector=entry.score and entry.score.vector,
        decidedBy=entry.decided_by,
        decidedAt=entry.decided_at and timestamp(entry.decided_at),
        reason=entry.decision and entry.decision.reason,
        failedGate=finding.failed_gate if finding and entry.state is FindingState.REJECTED else None,
        presence=finding and finding.presence,
        verdict=advisory.verdict and advisory.verdict.verdict,
        independence=advisory.verdict and advisory.verdict.independence,
        confirmed=advisory.confirmed,
        tool=advisory.tool,
        cve=entry.cve,
        fixedIn=entry.disclosure.fixed_in,
        embargoUntil=entry.embargo and str(entry.embargo),
        publication=entry.published_as,
        digest=entry.digest,
    )


def _location(exhibit: StoredExhibit, entry: ExportEntry) -> dict[str, object]:
    """Only an export of publications pins its files: a finding should anchor again in code that has moved."""
    pinned = "" if entry.case else exhibit.sha256
    return without_empty(
        physicalLocation={"artifactLocation": {"uri": quote(exhibit.path)}, **_regions(exhibit)},
        message=without_empty(text=exhibit.note),
        properties={"proofdesk": without_empty(role=exhibit.role, status=exhibit.status, sha256=pinned)},
    )


def _regions(exhibit: StoredExhibit) -> dict[str, object]:
    excerpt, lines = exhibit.excerpt, exhibit.lines
    if not lines or not excerpt:  # A refused exhibit goes out as it was claimed, to be refused again.
        return without_empty(
            region=(place := lines or exhibit.claimed) and _region(place, excerpt.text if excerpt else "")
        )
    region = _region(*max(quotes_in(excerpt.text, lines), key=lambda each: len(each[1]), default=(lines, "")))
    if "snippet" not in region:
        return {"region": region}
    window, first = f"{excerpt.before}{excerpt.text}\n{excerpt.after}", lines.start - excerpt.before.count("\n")
    return {"region": region, "contextRegion": _region(Lines(first, first + window.count("\n") - 1), window)}


def _region(lines: Lines, text: str) -> dict[str, object]:
    return without_empty(startLine=max(lines.start, 1), endLine=max(lines.end, 1), snippet=without_empty(text=text))
