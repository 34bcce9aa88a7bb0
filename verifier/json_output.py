"""The JSON shapes that users' scripts read. Fields are added, never renamed or removed."""

from typing import TypedDict

from verifier.checking import CheckedDiscovery
from verifier.exhibit_placement import PlacedExhibit
from verifier.quotes.edited import Edits
from verifier.report import Details, Endpoint, Gap, Package, Secret, Unknown, Writing
from verifier.subjects import subject_of
from verifier.vocabulary import (
    AnchorRule,
    GapKind,
    Independence,
    Role,
    Severity,
    Status,
    SubjectName,
    UnknownType,
    Verdict,
)


class NoteJson(TypedDict):
    line: int
    text: str


class ExhibitJson(TypedDict):
    role: Role
    path: str
    status: Status
    start_line: int | None
    end_line: int | None
    text: str | None
    quote: str | None
    claimed_start_line: int | None
    claimed_end_line: int | None
    anchored_by: AnchorRule | None
    sha256: str | None
    note: str
    hint: str
    invented: bool
    notes: list[NoteJson]
    left_out_lines: list[int]


class WritingJson(TypedDict):
    origin: str | None
    reporter: str | None
    severity_stated: bool
    claimed_vector: str | None


class PackageJson(TypedDict):
    name: str
    version: str | None
    purl: str | None
    fixed: str | None


class EndpointJson(TypedDict):
    method: str | None
    address: str
    parameter: str | None
    request: str | None
    reply: str | None


class SubjectJson(TypedDict):
    subject: SubjectName
    package: PackageJson | None
    aliases: tuple[str, ...]
    endpoint: EndpointJson | None
    commits: tuple[str, ...]


class CheckedFindingJson(WritingJson, SubjectJson):
    id: str
    rule: str
    title: str
    claim: str
    cwe: tuple[int, ...]
    cve: str | None
    severity: Severity
    verdict: Verdict | None
    recommended_severity: Severity | None
    independence: Independence | None
    suppressed: bool
    stands_alone: bool
    lacks: list[str]
    exhibits: list[ExhibitJson]


class CheckedGapJson(TypedDict):
    path: str
    kind: GapKind
    detail: str


class CheckedUnknownJson(TypedDict):
    type: UnknownType
    assertion: str
    consumer: str
    discovery: str | None
    path: str | None
    severity: Severity | None
    hints: tuple[str, ...]
    missing_preconditions: tuple[str, ...]


def exhibit_json(exhibit: PlacedExhibit) -> ExhibitJson:
    """An unchecked exhibit keeps its claimed lines; a refused one has none, and no text."""
    lines = exhibit.lines or (None if exhibit.status.refused else exhibit.claimed)
    first, edits = lines.start if lines else 0, exhibit.edits or Edits()
    return {
        "role": exhibit.role,
        "path": exhibit.path,
        "status": exhibit.status,
        "start_line": lines.start if lines else None,
        "end_line": lines.end if lines else None,
        "text": exhibit.text or None,
        "quote": exhibit.excerpt.text if exhibit.excerpt and not exhibit.status.found else None,
        "claimed_start_line": exhibit.claimed.start if exhibit.claimed else None,
        "claimed_end_line": exhibit.claimed.end if exhibit.claimed else None,
        "anchored_by": exhibit.rule,
        "sha256": exhibit.sha256 or None,
        "note": exhibit.note,
        "hint": exhibit.hint,
        "invented": exhibit.invented,
        "notes": [{"line": first + each.row, "text": each.text} for each in edits.notes],
        "left_out_lines": [first + row for row in edits.cut],
    }


def subject_json(details: Details | None) -> SubjectJson:
    fields = SubjectJson(subject=subject_of(details).name, package=None, aliases=(), endpoint=None, commits=())
    if isinstance(details, Package):
        version, purl, fixed = (each or None for each in (details.version, details.purl, details.fixed))
        fields["package"] = PackageJson(name=details.name, version=version, purl=purl, fixed=fixed)
        fields["aliases"] = details.advisories
    elif isinstance(details, Secret):
        fields["commits"] = details.commits
    elif isinstance(details, Endpoint):
        fields["endpoint"] = EndpointJson(
            method=details.method or None,
            address=details.address,
            parameter=details.parameter or None,
            request=details.request or None,
            reply=details.reply or None,
        )
    return fields


def finding_json(finding: CheckedDiscovery) -> CheckedFindingJson:
    discovery = finding.discovery
    latest = finding.verifications[-1] if finding.verifications else None
    missing = finding.lacks
    return {
        "id": discovery.id,
        "rule": discovery.rule,
        "title": discovery.title,
        "claim": discovery.claim,
        "cwe": discovery.cwe,
        "cve": discovery.cve or None,
        **subject_json(discovery.details),
        "severity": discovery.severity,
        "verdict": latest.verdict if latest else None,
        "recommended_severity": latest.severity if latest else None,
        "independence": latest.independence if latest else None,
        "suppressed": discovery.suppressed,
        "stands_alone": not missing,
        "lacks": missing,
        "exhibits": [exhibit_json(exhibit) for exhibit in finding.exhibits],
        **writing_json(discovery.details),
    }


def writing_json(details: Details | None) -> WritingJson:
    if not isinstance(details, Writing):
        return {"origin": None, "reporter": None, "severity_stated": True, "claimed_vector": None}
    return {
        "origin": details.origin,
        "reporter": details.reporter or None,
        "severity_stated": details.severity_stated,
        "claimed_vector": details.vector or None,
    }


def gap_json(gap: Gap) -> CheckedGapJson:
    return {"path": gap.path, "kind": gap.kind, "detail": gap.detail}


def unknown_json(unknown: Unknown) -> CheckedUnknownJson:
    return {
        "type": unknown.type,
        "assertion": unknown.assertion,
        "consumer": unknown.consumer,
        "discovery": unknown.discovery or None,
        "path": unknown.path or None,
        "severity": unknown.severity,
        "hints": unknown.hints,
        "missing_preconditions": unknown.missing_preconditions,
    }
