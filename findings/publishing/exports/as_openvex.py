"""OpenVEX: what people decided on findings that have a CVE id."""

from collections.abc import Iterator
from itertools import chain
from uuid import uuid4

from django.utils import timezone

from findings.errors import Refused
from findings.models.remediation import ClockStatus
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.identifiers import advisory_url, package_url, timestamp
from findings.publishing.exports.json_streaming import json_array, json_object_start, without_empty
from findings.publishing.exports.selection import ExportSelection
from findings.vocabulary import FindingState
from verifier.vocabulary import FailedGate, Presence

# The other gates have no label in OpenVEX. Their reason stands alone.
_JUSTIFICATIONS: dict[str, str] = {
    FailedGate.REACHABILITY: "vulnerable_code_not_in_execute_path",
    FailedGate.TRUST: "vulnerable_code_cannot_be_controlled_by_adversary",
}


def write(selection: ExportSelection) -> Iterator[str]:
    statements = (
        _statement(entry, status) for entry in selection.entries() if entry.cve and (status := _status(entry))
    )
    if (first := next(statements, None)) is None:
        raise Refused("Nothing here is both decided and has a CVE id, and OpenVEX allows no empty document.")
    head = {
        "@context": "https://openvex.dev/ns/v0.2.0",
        "@id": uuid4().urn,
        "author": selection.project.name,
        "timestamp": timestamp(timezone.now()),
        "version": 1,
        "tooling": "Proofdesk",
    }
    yield json_object_start(head, "statements")
    yield from json_array(chain([first], statements))
    yield "}\n"


def _status(entry: ExportEntry) -> dict[str, object] | None:
    finding, decision = entry.finding, entry.decision
    if entry.state in (FindingState.OPEN, FindingState.WAITING):
        return None
    if entry.state in (FindingState.DISPUTED, FindingState.RETRACTED):
        return {"status": "under_investigation", "status_notes": f"The finding is {entry.state}."}
    if entry.state is FindingState.REJECTED and finding:
        if finding.failed_gate == FailedGate.DUPLICATE:  # That says nothing of the vulnerability.
            return None
        return without_empty(
            status="not_affected",
            justification=_JUSTIFICATIONS.get(finding.failed_gate),
            impact_statement=(decision and decision.reason) or f"Rejected: {finding.failed_gate}.",
        )
    clock = getattr(finding, "clock", None)
    if (finding and finding.presence == Presence.GONE) or (clock and clock.status == ClockStatus.FIXED):
        # The version that the finding names is the one that had it, so the statement is about the project alone.
        return {"status": "fixed", "products": [_product(entry)]}
    update = entry.disclosure.fixed_in and f"Update to {entry.disclosure.fixed_in}."
    return {
        "status": "affected",
        "action_statement": update or (clock and clock.fix) or entry.advisory.fix or "No fix is recorded yet.",
    }


def _statement(entry: ExportEntry, status: dict[str, object]) -> dict[str, object]:
    parts = [{"@id": package_url(entry.advisory)}] if entry.advisory.component else []
    return {
        "@id": advisory_url(entry),
        "vulnerability": {"name": entry.cve, "description": entry.advisory.title},
        "timestamp": timestamp(entry.modified),
        "products": [_product(entry) | without_empty(subcomponents=parts)],
    } | status


def _product(entry: ExportEntry) -> dict[str, object]:
    return {"@id": f"pkg:generic/{entry.project.slug}"}
