"""The advisory: what an approver reads, and what a publication freezes."""

from datetime import datetime

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from findings.evidence.case import FindingCase
from findings.evidence.cvss_rubric import score_of
from findings.evidence.exhibits import StoredExhibit
from findings.ledger.event_data import ResolveData
from findings.models import Publication
from findings.projects.public_names import REVIEWER, TESTER, PublicNames
from findings.publishing.advisory_text import AdvisoryText, advisory_text_of
from findings.unknowns.runtime_results import ResultNote, runtime_record
from findings.vocabulary import Action
from verifier.published_advisory import digest_of_content
from verifier.report import Endpoint, Gap, Package, Secret
from verifier.vocabulary import GapKind, Independence, Role, Severity, UnknownType, Verdict


class PublishedExhibit(Struct, frozen=True):
    exhibit: StoredExhibit  # It names its excerpt by digest.
    supplied: bool = False


class VerdictNote(Struct, frozen=True):
    verdict: Verdict
    verifier: str
    model: str
    independence: Independence
    rationale: str
    missing_preconditions: tuple[str, ...]
    severity: Severity | None = None


class OpenUnknown(Struct, frozen=True):
    type: UnknownType
    assertion: str
    consumer: str  # Empty, except in publications of 0.1.0.


class Waiver(Struct, frozen=True):
    blocker: str
    problem: str
    reason: str


class Advisory(AdvisoryText, frozen=True, kw_only=True):
    """Publications store this as JSON, so a new field needs a default."""

    project: str
    severity: Severity
    vector: str
    score: float | None
    cve: str
    tool: str
    model: str
    rule: str
    revision: str
    exhibits: tuple[PublishedExhibit, ...]
    struck: int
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
    names_are_public: bool = False  # Release 0.1.0 stored user names.
    about: Package | Secret | Endpoint | None = None  # None: it is about code.
    revoked: bool = False
    # Set by the approval.
    waivers: tuple[Waiver, ...] = ()
    approved_by: str = ""
    approved_at: datetime | None = None
    number: int | None = None


def draft_advisory(case: FindingCase, names: PublicNames | None = None) -> Advisory:
    finding, discovery, verification, promotion = case.finding, case.discovery, case.verification, case.promotion
    record, order, every = runtime_record(case), list(Role), case.stored_exhibits
    cited = sorted((each for each in every if not each.struck), key=lambda each: order.index(each.exhibit.role))
    names = names or PublicNames()
    return Advisory(
        **asdict(advisory_text_of(case)),
        project=case.project.name,
        severity=finding.severity,
        vector=finding.vector,
        score=score_of(finding.vector).score if finding.vector else None,
        cve=discovery.cve,
        tool=f"{case.run.tool} {case.run.tool_version}".strip(),
        model=case.run.model,
        rule=discovery.rule,
        revision=case.run.source.revision if case.run.source else "",
        exhibits=tuple(PublishedExhibit(_as_published(each.exhibit), each.supplied) for each in cited),
        struck=len(every) - len(cited),
        verdict=VerdictNote(
            Verdict(verification.verdict),
            verification.verifier,
            verification.model,
            Independence(verification.independence),
            verification.rationale,
            tuple(verification.missing_preconditions),
            Severity(verification.severity) if verification.severity else None,
        )
        if verification
        else None,
        confirmed=record.confirmed,
        results=tuple(replace(note, tester=names.of(note.tester, TESTER)) for note in record.results),
        unknowns=tuple(OpenUnknown(UnknownType(u.type), u.assertion, "") for u in case.open_unknowns),
        gaps=_gaps_that_bear(case, {each.exhibit.path for each in cited}),
        gap_count=case.run.gap_count,
        run_status=case.run.status,
        states_coverage=case.states_coverage,
        remarks=_remarks(case),
        promoted_by=names.of(promotion.by.username, REVIEWER) if promotion and promotion.by else "",
        promoted_at=promotion.at if promotion else None,
        names_are_public=True,
        about=case.details if isinstance(case.details, Package | Secret | Endpoint) else None,
        revoked=finding.revoked,
    )


def _as_published(exhibit: StoredExhibit) -> StoredExhibit:
    """A location hash is keyed to this installation, and proves nothing to a reader. Nor do a reporter's notes."""
    return replace(exhibit, mark=None, feeds=None, edits=None, closest=None)


def _gaps_that_bear(case: FindingCase, cited: set[str]) -> tuple[Gap, ...]:
    """Those of the files that it cites or that its unknowns ask for. A tool's own error means nothing to a reader."""
    paths = cited.union(*(each.hints for each in case.open_unknowns))
    folders = {"/".join(path.split("/")[:end]) for path in paths for end in range(1, path.count("/") + 1)}
    names = paths | folders | {f"{folder}/" for folder in folders}
    gaps = case.gaps if len(case.gaps) == case.run.gap_count else case.run.gaps.filter(path__in=names).order_by("id")
    return tuple(Gap(gap.path, GapKind(gap.kind)) for gap in gaps if gap.path in names)


def _remarks(case: FindingCase) -> tuple[str, ...]:
    remarks = []
    if case.project.works_alone:
        remarks.append("The project's owner switched the second person off: one person may promote and approve.")
    if any(ResolveData.of(event).by_owner for event in case.effective(Action.RESOLVE)):
        remarks.append("An owner who was party to a dispute resolved it, as nobody else was eligible.")
    return tuple(remarks)


def recomputed_digest(publication: Publication) -> str:
    """Equals `publication.digest` unless the stored text was tampered with. Purging an excerpt does not change it."""
    return digest_of_content(publication.content)


def advisory_from_json(content: object) -> Advisory:
    return msgspec.convert(content, Advisory)
