"""An advisory with its corrections, disclosure and exhibits. Pages and exports are both made from this."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from django.db.models import Prefetch, QuerySet, prefetch_related_objects
from django.utils import timezone

from findings.evidence.case import FindingCase
from findings.evidence.cvss_rubric import CvssScore, score_of
from findings.evidence.exhibits import FindingExhibit, load_excerpts, with_excerpts
from findings.evidence.purged_text import PurgedText
from findings.ledger.event_data import PublishData
from findings.models import Correction, Event, Finding, Gap, PinnedSource, Project, Publication, Unknown
from findings.models.advisories import disclosure_of, effective_cve
from findings.models.remediation import ClockStatus
from findings.publishing.advisory import Advisory, advisory_from_json
from findings.publishing.public_content import PublicContent, PublicDisclosure, draft_content, public_disclosure
from findings.unknowns.runtime_results import load_results
from findings.vocabulary import Action, CorrectionKind, FindingState
from verifier.exhibit_placement import RedactedExcerpt
from verifier.vocabulary import Presence, Role, Severity

_DECISIONS = {
    FindingState.PROMOTED: (Action.PROMOTE,),
    FindingState.REJECTED: (Action.REJECT,),
    FindingState.WAITING: (Action.ASK,),
    FindingState.DISPUTED: (Action.DISPUTE,),
    FindingState.PUBLISHED: (Action.PUBLISH,),
    FindingState.RETRACTED: (Action.RETRACT, Action.RESOLVE),
}


@dataclass(frozen=True)
class ExportEntry:
    project: Project
    content: PublicContent
    state: FindingState
    finding: Finding | None  # None for the public: even its id tells how many others there are.
    disclosed_at: datetime | None  # When its disclosure last changed.
    fixed: bool  # A later run found it gone, or a person recorded the fix.
    exhibits: list[FindingExhibit] = field(default_factory=list)  # With their excerpts.
    publication: Publication | None = None  # None: the text is a draft.
    stored_json: object = None  # The JSON that the publication's digest covers, with what was purged since masked.
    corrections: list[Correction] = field(default_factory=list)  # Newest first.
    decision: Event | None = None  # What put a draft's finding in its state.

    @property
    def advisory(self) -> Advisory:
        return self.content.advisory

    @property
    def disclosure(self) -> PublicDisclosure:
        return self.content.disclosure

    @property
    def name(self) -> str:
        if self.publication:
            return publication_name(self.project, self.publication.number)
        return f"#{self.finding.pk}" if self.finding else ""

    @property
    def published_as(self) -> str:
        """Its publication's name, also when the entry is the draft of a published finding."""
        number = self.advisory.number
        if self.decision and self.decision.action in (Action.PUBLISH, Action.RETRACT):
            number = PublishData.of(self.decision).publication
        return publication_name(self.project, number) if number else ""

    @property
    def score(self) -> CvssScore | None:
        """After corrections. Its severity is the vector's; `severity` is the one that people decided."""
        vector = next((each.vector for each in self.corrections if each.vector), self.advisory.vector)
        return score_of(vector) if vector else None

    @property
    def severity(self) -> Severity:
        return Severity(next((each.severity for each in self.corrections if each.severity), self.advisory.severity))

    @property
    def cve(self) -> str:
        return effective_cve(self.disclosure.cve, self.advisory.cve)

    @property
    def sink(self) -> FindingExhibit | None:
        """Its sink, or else its first exhibit."""
        return min(self.exhibits, key=lambda each: each.exhibit.role is not Role.SINK, default=None)

    @property
    def retraction(self) -> Correction | None:
        return next((each for each in self.corrections if each.kind == CorrectionKind.RETRACTION), None)

    @property
    def embargo(self) -> date | None:
        """The day on which its embargo ends, while it is under one."""
        return self.disclosure.embargo_until

    @property
    def is_public(self) -> bool:
        return self.content.project_is_public and self.publication is not None and not self.embargo

    @property
    def decided_by(self) -> str:
        return self.advisory.approved_by or (self.decision.by.username if self.decision and self.decision.by else "")

    @property
    def modified(self) -> datetime:
        times = [each.at for each in (self.publication, self.decision, *self.corrections) if each]
        times += filter(None, [self.disclosed_at])
        return max(times, default=self.finding.created_at if self.finding else timezone.now())


def publication_name(project: Project, number: int) -> str:
    return f"{project.slug.upper()}-{number}"


def published_entries(
    project: Project, publications: QuerySet[Publication], *, public: bool = False
) -> list[ExportEntry]:
    """In the query's order, in four queries. A purge leaves stored publications alone, so it is applied here."""
    corrections = Prefetch("corrections", Correction.objects.select_related("by").order_by("-number"), "newest_first")
    batch = (
        publications.select_related("finding__disclosure", "finding__clock")
        .defer("finding__search")
        .prefetch_related(corrections)
    )
    entries, purged = [], PurgedText(project.pk)
    for publication in batch:
        finding, content = publication.finding, purged.removed_from(publication.content)
        for correction in publication.newest_first:
            correction.text = purged.removed_from(correction.text)
        disclosure = purged.removed_from(public_disclosure(finding))
        entry = ExportEntry(
            project,
            PublicContent(advisory_from_json(content), disclosure, project.is_public),
            FindingState.DISPUTED if finding.state == FindingState.DISPUTED else FindingState.PUBLISHED,
            None if public else finding,
            disclosure_of(finding).changed_at,
            _is_fixed(finding),
            publication=publication,
            stored_json=content,
            corrections=publication.newest_first,
        )
        entries.append(replace(entry, state=FindingState.RETRACTED) if entry.retraction else entry)
    return _with_exhibits(project, entries)


def _is_fixed(finding: Finding) -> bool:
    clock = getattr(finding, "clock", None)
    return finding.presence == Presence.GONE or (clock is not None and clock.status == ClockStatus.FIXED)


def draft_entry(case: FindingCase) -> ExportEntry:
    return _with_excerpts(_without_excerpts(case, PurgedText(case.project.pk)), case.excerpts)


def draft_entries(project: Project, findings: Sequence[Finding]) -> list[ExportEntry]:
    """`findings` come from `with_case_relations`, with their disclosures. Events and unknowns are read in bulk."""
    cases, events, unknowns = [FindingCase(finding) for finding in findings], defaultdict(list), defaultdict(list)
    for event in Event.objects.filter(finding__in=findings).select_related("by").order_by("id"):
        events[event.finding_id].append(event)
    for unknown in Unknown.objects.filter(finding__in=findings).order_by("id"):
        unknowns[unknown.finding_id].append(unknown)
    load_results([unknown for own in unknowns.values() for unknown in own])
    prefetch_related_objects([case.run for case in cases], Prefetch("source", PinnedSource.objects.only("revision")))
    gaps: dict[int, list[Gap]] = {}
    for case in cases:
        case.events, case.unknowns = events[case.finding.pk], unknowns[case.finding.pk]
        if case.run.pk not in gaps:
            gaps[case.run.pk] = case.gaps
        case.gaps = gaps[case.run.pk]
    purged = PurgedText(project.pk)
    return _with_exhibits(project, [_without_excerpts(case, purged) for case in cases])


def _without_excerpts(case: FindingCase, purged: PurgedText) -> ExportEntry:
    state = FindingState(case.finding.state)
    decision = case.latest(*_DECISIONS.get(state, ()))
    return ExportEntry(
        case.project,
        draft_content(case, purged),
        state,
        case.finding,
        disclosure_of(case.finding).changed_at,
        _is_fixed(case.finding),
        decision=decision,
    )


def _with_exhibits(project: Project, entries: list[ExportEntry]) -> list[ExportEntry]:
    excerpts = load_excerpts(project.pk, [each.exhibit for entry in entries for each in entry.advisory.exhibits])
    return [_with_excerpts(entry, excerpts) for entry in entries]


def _with_excerpts(entry: ExportEntry, excerpts: dict[str, RedactedExcerpt]) -> ExportEntry:
    named = entry.advisory.exhibits
    filled = with_excerpts([each.exhibit for each in named], excerpts)
    return replace(
        entry, exhibits=[FindingExhibit("", e, supplied=n.supplied) for n, e in zip(named, filled, strict=True)]
    )
