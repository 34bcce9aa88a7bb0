"""The JSON shapes that users' scripts read. Fields are added, never renamed or removed."""

from typing import Any

from verifier.checking import CheckedDiscovery
from verifier.completeness import missing_exhibits
from verifier.exhibit_placement import PlacedExhibit
from verifier.report import Gap, Unknown


def exhibit_json(exhibit: PlacedExhibit) -> dict[str, Any]:
    """An unchecked exhibit keeps its claimed lines; a refused one has none, and no text."""
    lines = exhibit.lines or (None if exhibit.status.refused else exhibit.claimed)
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
    }


def finding_json(finding: CheckedDiscovery) -> dict[str, Any]:
    discovery = finding.discovery
    latest = finding.verifications[-1] if finding.verifications else None
    missing = missing_exhibits(finding.exhibits, discovery.root)
    return {
        "id": discovery.id,
        "rule": discovery.rule,
        "title": discovery.title,
        "claim": discovery.claim,
        "cwe": discovery.cwe,
        "severity": discovery.severity,
        "verdict": latest.verdict if latest else None,
        "recommended_severity": latest.severity if latest else None,
        "independence": latest.independence if latest else None,
        "suppressed": discovery.suppressed,
        "stands_alone": not missing,
        "lacks": missing,
        "exhibits": [exhibit_json(exhibit) for exhibit in finding.exhibits],
    }


def gap_json(gap: Gap) -> dict[str, Any]:
    return {"path": gap.path, "kind": gap.kind, "detail": gap.detail}


def unknown_json(unknown: Unknown) -> dict[str, Any]:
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
