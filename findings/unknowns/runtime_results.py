"""What runtime tests say of a finding, for the gate and the publication."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Prefetch, prefetch_related_objects
from msgspec import Struct

from findings.evidence.case import FindingCase
from findings.models import Unknown
from findings.models.runtime import RuntimeResult
from findings.vocabulary import UnknownState
from verifier.probes.vocabulary import EvidenceClass, ProbeVerdict

_CONCLUSIVE = (ProbeVerdict.REPRODUCED, ProbeVerdict.CONTROL_HELD)
NO_PROBES = "No probes were fixed beforehand."
SET_ASIDE = "A dispute of its probes was upheld, so it neither confirms nor clears the claim."
OF_EARLIER_CODE = "The code has changed since, so it neither confirms nor clears the claim."
_DISPUTED = "One of its probes is disputed."
_OWNER_RULED = "An owner who was party to a dispute of a probe resolved it, as nobody else was eligible."
_PROMOTED_LATER = "The tester went on to promote the claim."


class ResultNote(Struct, frozen=True, kw_only=True):
    """One recorded result, as a publication prints it."""

    outcome: str
    why: str
    evidence_class: str
    tester: str
    at: datetime
    environment: str
    not_checked: str
    cautions: tuple[str, ...] = ()  # Such as: no probes were fixed beforehand.
    assertion: str = ""  # What was tested.
    version: str = ""
    preconditions_shown: tuple[str, ...] = ()

    @property
    def seen_by(self) -> str:
        return EvidenceClass(self.evidence_class).label

    @property
    def counts(self) -> bool:
        return SET_ASIDE not in self.cautions and OF_EARLIER_CODE not in self.cautions

    @property
    def conclusive(self) -> bool:
        return self.counts and self.outcome in _CONCLUSIVE and _DISPUTED not in self.cautions

    @property
    def without_probes(self) -> bool:
        return NO_PROBES in self.cautions


class RuntimeRecord(Struct, frozen=True):
    open: bool = False  # A test is open, or ended with no conclusive result.
    control_held: bool = False  # Also under dispute, so that disputing a probe lifts no blocker.
    confirmed: bool = False  # Only a reproduced test lifts "unconfirmed".
    results: tuple[ResultNote, ...] = ()


def runtime_record(case: FindingCase) -> RuntimeRecord:
    """No result replaces another: a test that was reproduced once and held once says both."""
    load_results(case.unknowns)
    notes = [note_of(result, test, case) for test in case.unknowns for result in results_of(test)]
    return RuntimeRecord(
        open=any(_lacks_a_result(unknown, case) for unknown in case.unknowns if unknown.is_test),
        control_held=any(note.counts and note.outcome == ProbeVerdict.CONTROL_HELD for note in notes),
        confirmed=any(note.conclusive and note.outcome == ProbeVerdict.REPRODUCED for note in notes),
        results=tuple(sorted(notes, key=lambda note: note.at)),
    )


def _lacks_a_result(test: Unknown, case: FindingCase) -> bool:
    """An inconclusive or an argued result ends the tester's work, and shows neither the flaw nor a control."""
    if test.state != UnknownState.ANSWERED:
        return test.is_open
    return not any(note_of(result, test, case).conclusive for result in results_of(test))


def load_results(unknowns: Sequence[Unknown]) -> None:
    """One query, and none if they have no result or were loaded before."""
    results = Prefetch("results", RuntimeResult.objects.select_related("by").order_by("id"))
    prefetch_related_objects([unknown for unknown in unknowns if unknown.tested_at], results)


def results_of(test: Unknown) -> list[RuntimeResult]:
    """Oldest first, after `load_results`."""
    return list(test.results.all()) if test.tested_at else []


def note_of(result: RuntimeResult, test: Unknown, case: FindingCase | None = None) -> ResultNote:
    cautions = list(result.cautions)
    if not result.probes_digest:
        cautions.insert(0, NO_PROBES)
    elif result.probes_digest != test.probes_digest:
        cautions.insert(0, SET_ASIDE)
    elif test.disputed:
        cautions.insert(0, _DISPUTED)
    if case and (rewrite := case.last_rewrite) and rewrite.at > result.at:
        cautions.insert(0, OF_EARLIER_CODE)
    if test.owner_ruled:
        cautions.append(_OWNER_RULED)
    if case and case.promotion and case.promotion.by_id == result.by_id and case.promotion.at > result.at:
        cautions.append(_PROMOTED_LATER)
    return ResultNote(
        outcome=result.outcome,
        why=result.why.removeprefix(NO_PROBES).strip(),
        evidence_class=result.evidence_class,
        tester=result.by.username,
        at=result.at,
        environment=result.environment,
        not_checked=result.not_checked,
        cautions=tuple(cautions),
        assertion=test.assertion,
        version=result.version,
        preconditions_shown=tuple(result.preconditions_shown),
    )
