"""An advisory with its corrections, disclosure and exhibits. Pages and exports are both made from this."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django.utils import timezone
from msgspec import structs

from findings.access import with_case_relations
from findings.evidence.case import FindingCase
from findings.evidence.cvss_rubric import CvssScore, score_of
from findings.evidence.exhibits import FindingExhibit, load_excerpts, with_excerpts
from findings.evidence.merged_groups import merged_by_head
from findings.masking.purged_text import PurgedText
from findings.models import Correction, Event, Finding, Gap, Project, Publication, Unknown
from findings.models.advisories import disclosure_of, effective_cve
from findings.models.publications import Amendment
from findings.projects.public_names import PublicNames
from findings.publishing.advisory import Advisory, advisory_from_json
from findings.publishing.advisory_text import FieldChange, changed_fields
from findings.publishing.amendments import disclosures_of, wordings_in
from findings.publishing.public_content import PublicContent, PublicDisclosure, describe_changes, draft_content
from findings.publishing.public_copy import PublicCopy, public_copies
from findings.publishing.version_ranges import AffectedVersions, affected_versions
from findings.queue.outcomes import TEST_OUTCOME
from findings.unknowns.runtime_results import load_results
from findings.vocabulary import Action, CorrectionKind, FindingState
from verifier.excerpts import RedactedExcerpt
from verifier.vocabulary import Role, Severity

_DECISIONS = {
    FindingState.PROMOTED: (Action.PROMOTE,),
    FindingState.REJECTED: (Action.REJECT,),
    FindingState.WAITING: (Action.ASK,),
    FindingState.DISPUTED: (Action.DISPUTE,),
    FindingState.PUBLISHED: (Action.PUBLISH,),
    FindingState.RETRACTED: (Action.RETRACT, Action.RESOLVE),
}
_MAY_BE_PUBLISHED = (FindingState.PUBLISHED, FindingState.DISPUTED, FindingState.RETRACTED)


class AmendmentEntry(NamedTuple):
    amendment: Amendment
    copy: PublicCopy
    changes: str  # In words.


@dataclass(frozen=True)
class ExportEntry:
    project: Project
    content: PublicContent
    state: FindingState
    finding: Finding | None  # None for the public: even its id tells how many others there are.
    disclosed_at: datetime | None  # When its disclosure last changed.
    fixed: bool  # It has a day of the fix. A draft is also fixed once it is gone.
    exhibits: list[FindingExhibit] = field(default_factory=list)  # With their excerpts.
    publication: Publication | None = None  # None: the text is a draft.
    copy: PublicCopy | None = None  # Of the publication.
    corrections: list[Correction] = field(default_factory=list)  # Newest first.
    amendments: list[AmendmentEntry] = field(default_factory=list)  # Oldest first.
    revisions: list[list[FieldChange]] = field(default_factory=list)  # What each changed, oldest first.
    # These two are set in an export of findings, and not in one of publications.
    case: FindingCase | None = None
    decision: Event | None = None  # What put the finding in its state.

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
        return self.name if self.publication else ""

    @property
    def digest(self) -> str:
        return self.copy.digest if self.copy else ""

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
    def versions(self) -> AffectedVersions:
        return affected_versions(self.advisory, self.disclosure.fixed_in)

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
        return self.decision.by.username if self.decision and self.decision.by else self.advisory.approved_by

    @property
    def decided_at(self) -> datetime | None:
        return event.at if (event := self.decision or self.publication) else None

    @property
    def modified(self) -> datetime:
        times = [each.at for each in (self.publication or self.decision, *self.corrections) if each]
        times += filter(None, [self.disclosed_at])
        return max(times, default=self.finding.created_at if self.finding else timezone.now())


def publication_name(project: Project, number: int) -> str:
    return f"{project.slug.upper()}-{number}"


def published_entries(
    project: Project, publications: QuerySet[Publication], *, public: bool = False
) -> list[ExportEntry]:
    """In the query's order, in a few queries. A purge leaves stored publications alone, so it is applied here."""
    corrections = Prefetch("corrections", Correction.objects.order_by("-number"), "newest_first")
    batch = publications.select_related("finding").defer("finding__search").prefetch_related(corrections, "amendments")
    entries, purged = [], PurgedText(project.pk)
    for publication in batch:
        finding, (copy, *later) = publication.finding, public_copies(publication, purged)
        for correction in publication.newest_first:
            correction.text, correction.signed = purged.as_shown((correction.text, correction.signed))
        disclosures = purged.removed_from(disclosures_of(publication))
        amended = [
            AmendmentEntry(
                row,
                its_copy,
                "the text is revised" if "wording" in row.content else describe_changes(now.changes_from(was)),
            )
            for row, its_copy, (was, now) in zip(
                publication.amendments.all(), later, pairwise(disclosures), strict=True
            )
        ]
        wordings = wordings_in([each.shown for each in (copy, *later)])
        advisory = structs.replace(advisory_from_json(copy.shown), **structs.asdict(wordings[-1]))
        entry = ExportEntry(
            project,
            PublicContent(advisory, disclosures[-1].as_of_today(), project.is_public),
            FindingState.DISPUTED if finding.state == FindingState.DISPUTED else FindingState.PUBLISHED,
            None if public else finding,
            amended[-1].amendment.at if amended else None,
            disclosures[-1].fixed_on is not None,
            publication=publication,
            copy=copy,
            corrections=publication.newest_first,
            amendments=amended,
            revisions=[changed_fields(*pair) for pair in pairwise(wordings)],
        )
        entries.append(replace(entry, state=FindingState.RETRACTED, fixed=False) if entry.retraction else entry)
    return _with_exhibits(project, entries)


def draft_entry(case: FindingCase) -> ExportEntry:
    return _with_excerpts(_without_excerpts(case, PurgedText(case.project.pk), PublicNames()), case.excerpts)


def with_entry_relations(findings: QuerySet[Finding]) -> QuerySet[Finding]:
    """Joins in what `finding_entries` reads, and notes which findings need their events and unknowns read."""
    return (
        with_case_relations(findings)
        .select_related("disclosure", "track__anchoring__run__source")
        .defer("track__anchoring__run__source__files")
        .annotate(
            has_events=Exists(Event.objects.filter(finding=OuterRef("pk"))),
            has_own_unknowns=Exists(Unknown.objects.filter(finding=OuterRef("pk"))),
            test_outcome=TEST_OUTCOME,
        )
    )


def finding_entries(project: Project, findings: Sequence[Finding]) -> list[ExportEntry]:
    """A finding that is published or retracted comes as its publication, and any other as a draft."""
    drafts = _draft_entries(project, findings)
    if not (settled := [each.finding for each in drafts if each.state in _MAY_BE_PUBLISHED]):
        return drafts
    publications = Publication.objects.filter(finding__in=settled).order_by("number")
    frozen = {(each.finding, each.state): each for each in published_entries(project, publications)}
    return [
        replace(frozen.get((each.finding, each.state), each), case=each.case, decision=each.decision) for each in drafts
    ]


def _draft_entries(project: Project, findings: Sequence[Finding]) -> list[ExportEntry]:
    """Events, unknowns and excerpts are read in bulk."""
    cases, events, unknowns = [FindingCase(finding) for finding in findings], defaultdict(list), defaultdict(list)
    with_events, with_unknowns = (
        [each for each in findings if getattr(each, flag)] for flag in ("has_events", "has_own_unknowns")
    )
    for event in Event.objects.filter(finding__in=with_events).select_related("by").order_by("id"):
        events[event.finding_id].append(event)
    merged = merged_by_head(pk for pk, own in events.items() if any(each.action == Action.MERGE for each in own))
    head_of = {each.pk: head for head, group in merged.items() for each in group}
    for unknown in Unknown.objects.filter(finding__in=[*(each.pk for each in with_unknowns), *head_of]).order_by("id"):
        unknowns[unknown.finding_id].append(unknown)
        if unknown.finding_id in head_of:
            unknowns[head_of[unknown.finding_id]].append(unknown)
    load_results([unknown for own in unknowns.values() for unknown in own])
    gaps: dict[int, list[Gap]] = {}
    for case in cases:
        case.events, case.unknowns = events[case.finding.pk], unknowns[case.finding.pk]
        case.merged = merged[case.finding.pk]
        if case.run.pk not in gaps:
            gaps[case.run.pk] = case.gaps
        case.gaps = gaps[case.run.pk]
    purged, names = PurgedText(project.pk), PublicNames()
    entries = [_without_excerpts(case, purged, names) for case in cases]
    excerpts = load_excerpts(project.pk, [each.exhibit for case in cases for each in case.stored_exhibits])
    for case in cases:
        case.excerpts = excerpts
    return [_with_excerpts(entry, excerpts) for entry in entries]


def _without_excerpts(case: FindingCase, purged: PurgedText, names: PublicNames) -> ExportEntry:
    state = FindingState(case.finding.state)
    decision, disclosed = case.latest(*_DECISIONS.get(state, ())), case.latest(Action.DISCLOSURE)
    return ExportEntry(
        case.project,
        draft_content(case, purged, names),
        state,
        case.finding,
        disclosed.at if disclosed else None,
        disclosure_of(case.finding).fixed_on is not None or case.is_gone,
        case=case,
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
