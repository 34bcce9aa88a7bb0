"""What the page of one unknown or runtime test shows."""

from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from django.contrib.auth.models import User
from django.utils.functional import cached_property

from findings.access import members
from findings.models.runtime import ProbeSet, RuntimeResult
from findings.models.unknowns import UnknownEvent
from findings.triage.disputes import Standing
from findings.unknowns.actions.answer_unknown import may_answer
from findings.unknowns.artifacts import Artifact
from findings.unknowns.detail import Inquiry
from findings.unknowns.event_data import ProbeDisputeData
from findings.unknowns.listing import SHELVING
from findings.unknowns.runtime_results import ResultNote, load_results, note_of, results_of
from findings.vocabulary import MemberRole
from reviewapp.pages.evidence.presenters import Shown
from reviewapp.pages.triage.presenters.finding_page import CasePage
from verifier.probes.probe import Probe
from verifier.probes.results import ProbeResult
from verifier.probes.vocabulary import EvidenceClass, Result, meaning
from verifier.vocabulary import UnknownType


class Dispute(NamedTuple):
    event: UnknownEvent
    may_resolve: bool
    may_withdraw: bool


class ShownProbe(NamedTuple):
    probe: Probe
    dispute: Dispute | None
    choices: list[tuple[Result, str, bool]]  # Each with its words, and whether it was chosen.


class ShownResult(NamedTuple):
    note: ResultNote
    notes: str
    probes: list[tuple[Probe, str, ProbeResult | None]]
    artifacts: list[Artifact]


@dataclass
class InquiryPage:
    inquiry: Inquiry
    refused: str = ""  # The step that was, if any.
    message: str = ""
    typed: dict[str, str] = field(default_factory=dict)

    types = tuple(UnknownType)
    evidence_classes = tuple(EvidenceClass)

    @cached_property
    def exhibits(self) -> list[Shown]:
        case = self.inquiry.case
        return [each for each in CasePage(case, self.inquiry.access).exhibits if not each.struck] if case else []

    @property
    def shelved(self) -> bool:
        case = self.inquiry.case
        return self.inquiry.unknown.is_open and case is not None and case.finding.state in SHELVING

    @property
    def may_test(self) -> bool:
        return self.inquiry.unknown.is_test and self.inquiry.access.can_test and not self.inquiry.bar_on_testing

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
        people = dict.fromkeys([*members(inquiry.access.project, MemberRole.TESTER), inquiry.access.user])
        return [(person, inquiry.unknown.is_test and bool(inquiry.bar_on(person))) for person in people]

    @property
    def evidence_class(self) -> str:
        wrote = self.inquiry.stake_of(self.inquiry.access.user) == "wrote"
        return self.typed.get("evidence_class") or (EvidenceClass.AUTHOR if wrote else EvidenceClass.INDEPENDENT)

    @cached_property
    def probes(self) -> list[ShownProbe]:
        disputes = {ProbeDisputeData.of(event).probe: self._dispute(event) for event in self.inquiry.disputes}
        return [
            ShownProbe(
                probe,
                disputes.get(probe.number),
                [(each, meaning(probe.kind, each), self.typed.get(f"probe-{probe.number}") == each) for each in Result],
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
    def results(self) -> list[ShownResult]:
        """Newest first."""
        load_results([self.inquiry.unknown])
        return [self._result(each) for each in reversed(results_of(self.inquiry.unknown))]

    def _dispute(self, event: UnknownEvent) -> Dispute:
        may_resolve = self.inquiry.standing_on(event) is not Standing.NONE
        return Dispute(event, may_resolve, event.by_id == self.inquiry.access.user.pk)

    def _result(self, result: RuntimeResult) -> ShownResult:
        probes = next((each.probes for each in self.inquiry.probe_sets if each.digest == result.probes_digest), [])
        seen = {each.probe: each for each in msgspec.convert(result.probe_results, list[ProbeResult])}
        rows = [
            (probe, meaning(probe.kind, its.outcome) if (its := seen.get(probe.number)) else "has no result", its)
            for probe in probes
        ]
        note = note_of(result, self.inquiry.unknown, self.inquiry.case)
        return ShownResult(note, result.notes, rows, msgspec.convert(result.artifacts, list[Artifact]))
