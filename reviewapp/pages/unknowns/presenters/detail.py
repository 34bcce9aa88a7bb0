"""What the page of one unknown or runtime test shows."""

from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from django.contrib.auth.models import User
from django.utils.functional import cached_property

from findings.access import project_members
from findings.models.runtime import ProbeSet, RuntimeResult
from findings.models.unknowns import UnknownEvent
from findings.triage.disputes import ResolverEligibility
from findings.unknowns.actions.answer_unknown import may_answer
from findings.unknowns.artifacts import Artifact
from findings.unknowns.detail import UnknownDetail
from findings.unknowns.event_data import ProbeDisputeData
from findings.unknowns.listing import DISMISSED_STATES
from findings.unknowns.runtime_results import ResultNote, load_results, note_of, results_of
from findings.vocabulary import MemberRole
from reviewapp.pages.evidence.presenters import ExhibitDisplay
from reviewapp.pages.triage.presenters.finding_page import FindingPage
from verifier.probes.probe import Probe
from verifier.probes.results import ProbeResult
from verifier.probes.vocabulary import EvidenceClass, ProbeVerdict, describe_verdict
from verifier.vocabulary import UnknownType


class DisputeDisplay(NamedTuple):
    event: UnknownEvent
    may_resolve: bool
    may_withdraw: bool


class ProbeDisplay(NamedTuple):
    probe: Probe
    dispute: DisputeDisplay | None
    choices: list[tuple[ProbeVerdict, str, bool]]  # Each with its words, and whether it was chosen.


class ResultDisplay(NamedTuple):
    note: ResultNote
    notes: str
    probes: list[tuple[Probe, str, ProbeResult | None]]
    artifacts: list[Artifact]


@dataclass
class UnknownDetailPage:
    inquiry: UnknownDetail
    refused: str = ""  # The step that was, if any.
    message: str = ""
    typed: dict[str, str] = field(default_factory=dict)

    types = tuple(UnknownType)
    evidence_classes = tuple(EvidenceClass)

    @cached_property
    def exhibits(self) -> list[ExhibitDisplay]:
        case = self.inquiry.case
        return [each for each in FindingPage(case, self.inquiry.access).exhibits if not each.struck] if case else []

    @property
    def shelved(self) -> bool:
        case = self.inquiry.case
        return self.inquiry.unknown.is_open and case is not None and case.finding.state in DISMISSED_STATES

    @property
    def may_test(self) -> bool:
        return self.inquiry.unknown.is_test and self.inquiry.access.can_test and not self.inquiry.why_cannot_test

    @property
    def may_answer(self) -> bool:
        return self.inquiry.unknown.is_open and not self.inquiry.unknown.is_test and may_answer(self.inquiry)

    @property
    def may_retype(self) -> bool:
        return not (self.inquiry.probe_sets or self.inquiry.unknown.tested_at)

    @cached_property
    def people(self) -> list[tuple[User, bool]]:
        """Those who could be given it, each with whether their stake in the claim bars them."""
        inquiry = self.inquiry
        people = dict.fromkeys([*project_members(inquiry.access.project, MemberRole.TESTER), inquiry.access.user])
        return [(person, inquiry.unknown.is_test and bool(inquiry.why_not_tester(person))) for person in people]

    @property
    def evidence_class(self) -> str:
        wrote = self.inquiry.involvement_of(self.inquiry.access.user) == "wrote"
        return self.typed.get("evidence_class") or (EvidenceClass.AUTHOR if wrote else EvidenceClass.INDEPENDENT)

    @cached_property
    def probes(self) -> list[ProbeDisplay]:
        disputes = {ProbeDisputeData.of(event).probe: self._dispute(event) for event in self.inquiry.disputes}
        return [
            ProbeDisplay(
                probe,
                disputes.get(probe.number),
                [
                    (each, describe_verdict(probe.kind, each), self.typed.get(f"probe-{probe.number}") == each)
                    for each in ProbeVerdict
                ],
            )
            for probe in (self.inquiry.frozen.probes if self.inquiry.frozen else ())
        ]

    @property
    def has_requests(self) -> bool:
        return any(not each.probe.manual for each in self.probes)

    @property
    def set_aside(self) -> list[ProbeSet]:
        return [each for each in self.inquiry.probe_sets if each is not self.inquiry.frozen]

    @cached_property
    def results(self) -> list[ResultDisplay]:
        """Newest first."""
        load_results([self.inquiry.unknown])
        return [self._result(each) for each in reversed(results_of(self.inquiry.unknown))]

    def _dispute(self, event: UnknownEvent) -> DisputeDisplay:
        may_resolve = self.inquiry.eligibility_for_dispute(event) is not ResolverEligibility.NONE
        return DisputeDisplay(event, may_resolve, event.by_id == self.inquiry.access.user.pk)

    def _result(self, result: RuntimeResult) -> ResultDisplay:
        probes = next((each.probes for each in self.inquiry.probe_sets if each.digest == result.probes_digest), [])
        seen = {each.probe: each for each in msgspec.convert(result.probe_results, list[ProbeResult])}
        rows = [
            (
                probe,
                describe_verdict(probe.kind, its.outcome) if (its := seen.get(probe.number)) else "has no result",
                its,
            )
            for probe in probes
        ]
        note = note_of(result, self.inquiry.unknown, self.inquiry.case)
        return ResultDisplay(note, result.notes, rows, msgspec.convert(result.artifacts, list[Artifact]))
