"""The advisory: what an approver reads, and what a publication freezes."""

import hashlib
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from findings.case import Case
from findings.exhibits import Filed
from findings.rubric import score_of
from findings.runtime.record import ResultNote, runtime_record
from findings.vocabulary import Action
from verifier.report import Component, Gap
from verifier.vocabulary import GapKind, Independence, Role, Severity, UnknownType, Verdict


class PublishedExhibit(Struct, frozen=True):
    exhibit: Filed  # It names its excerpt by digest.
    supplied: bool = False


class VerdictNote(Struct, frozen=True):
    verdict: Verdict
    verifier: str
    model: str
    independence: Independence
    rationale: str
    missing_preconditions: tuple[str, ...]


class OpenUnknown(Struct, frozen=True):
    type: UnknownType
    assertion: str
    consumer: str


class Waiver(Struct, frozen=True):
    blocker: str
    problem: str
    reason: str


class Advisory(Struct, frozen=True, kw_only=True):
    """Publications store this as JSON, so a new field needs a default."""

    project: str
    finding: int
    title: str
    summary: str
    severity: Severity
    vector: str
    score: float | None
    cwe: tuple[int, ...]
    cve: str
    component: Component | None
    tool: str
    rule: str
    exhibits: tuple[PublishedExhibit, ...]
    struck: int
    preconditions: tuple[str, ...]
    verdict: VerdictNote | None
    confirmed: bool
    results: tuple[ResultNote, ...]
    unknowns: tuple[OpenUnknown, ...]
    gaps: tuple[Gap, ...]
    gap_count: int
    run_status: str
    states_coverage: bool
    remarks: tuple[str, ...]  # Departures from the two-person rule, and the like.
    promoted_by: str
    promoted_at: datetime | None
    # Set by the approval.
    waivers: tuple[Waiver, ...] = ()
    approved_by: str = ""


def draft(case: Case) -> Advisory:
    finding, discovery, verification, promotion = case.finding, case.discovery, case.verification, case.promotion
    record, order = runtime_record(case), list(Role)
    cited = sorted((each for each in case.cited if not each.struck), key=lambda each: order.index(each.exhibit.role))
    return Advisory(
        project=case.project.name,
        finding=finding.pk,
        title=discovery.title,
        summary=discovery.claim,
        severity=finding.severity,
        vector=finding.vector,
        score=score_of(finding.vector).score if finding.vector else None,
        cwe=tuple(discovery.cwe),
        cve=discovery.cve,
        component=Component(discovery.component, discovery.component_type, discovery.component_version)
        if discovery.component
        else None,
        tool=f"{case.run.tool} {case.run.tool_version}".strip(),
        rule=discovery.rule,
        exhibits=tuple(PublishedExhibit(each.exhibit, each.supplied) for each in cited),
        struck=len(case.cited) - len(cited),
        preconditions=tuple(discovery.preconditions),
        verdict=VerdictNote(
            Verdict(verification.verdict),
            verification.verifier,
            verification.model,
            Independence(verification.independence),
            verification.rationale,
            tuple(verification.missing_preconditions),
        )
        if verification
        else None,
        confirmed=record.confirmed,
        results=record.results,
        unknowns=tuple(OpenUnknown(UnknownType(u.type), u.assertion, u.consumer) for u in case.open_unknowns),
        gaps=tuple(Gap(gap.path, GapKind(gap.kind), gap.detail) for gap in case.gaps),
        gap_count=case.run.gap_count,
        run_status=case.run.status,
        states_coverage=case.states_coverage,
        remarks=_remarks(case),
        promoted_by=promotion.by.username if promotion and promotion.by else "",
        promoted_at=promotion.at if promotion else None,
    )


def _remarks(case: Case) -> tuple[str, ...]:
    remarks = []
    if case.project.works_alone:
        remarks.append("The project's owner switched the second person off: one person may promote and approve.")
    if any(event.data.get("by_owner") for event in case.effective(Action.RESOLVE)):
        remarks.append("An owner who was party to a dispute resolved it, as nobody else was eligible.")
    return tuple(remarks)


def digest_of_content(content: Any) -> str:
    """SHA-256 over an advisory's JSON with its keys sorted, which is the same before and after it is stored."""
    return hashlib.sha256(
        msgspec.json.encode(msgspec.json.decode(msgspec.json.encode(content)), order="sorted")
    ).hexdigest()


def from_content(content: Any) -> Advisory:
    return msgspec.convert(content, Advisory)
