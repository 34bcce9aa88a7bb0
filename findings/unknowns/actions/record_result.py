from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

import msgspec
from django.contrib.auth.models import User
from django.core.files import File

from findings.errors import Refused
from findings.models.runtime import ProbeSet, RuntimeResult
from findings.models.unknowns import UnknownEvent
from findings.unknowns import artifacts
from findings.unknowns.event_data import ResultData
from findings.unknowns.locked_unknown import LockedUnknown, locked_unknown
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import MemberRole, UnknownAction, UnknownState
from verifier.probes.outcome import RuntimeTestOutcome, outcome_of, outcome_without_probes
from verifier.probes.probe_file import FILE_BYTES
from verifier.probes.results import ProbeResult, ProbeRun, read_results
from verifier.probes.vocabulary import EvidenceClass, ProbeKind, ProbeVerdict

_CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class ResultSubmission:
    """What a tester reports of one sitting."""

    environment: str
    not_checked: str
    evidence_class: EvidenceClass
    notes: str = ""
    files: Sequence[File[bytes]] = ()
    # With frozen probes:
    digest: str = ""  # Of those that the tester saw.
    by_hand: Mapping[int, ProbeVerdict] = field(default_factory=dict)
    output: File[bytes] | None = None  # Of `proofdesk probe --json`.
    # Without:
    outcome: ProbeVerdict | None = None
    allowed_got_through: bool = False


def record_result(unknown_id: int, *, by: User, sitting: ResultSubmission) -> UnknownEvent:
    with locked_unknown(unknown_id, by=by, needed=MemberRole.TESTER) as work:
        work.require_tester()
        return append_result(work, sitting)


def append_result(work: LockedUnknown, sitting: ResultSubmission) -> UnknownEvent:
    if sitting.digest != work.unknown.probes_digest:
        raise Refused("This test's probes changed while you were writing. Look at them, and record your result again.")
    run = _runner_output(work.frozen, sitting)
    results = _probe_results(work.frozen, sitting, run) if work.frozen else []
    outcome = _outcome(work.frozen, sitting, results)
    if outcome.result is ProbeVerdict.ARGUED:
        require_text(sitting.notes, "An argued result needs its reasoning, in the notes.")
    files = [*([sitting.output] if sitting.output else []), *sitting.files]
    described = artifacts.describe(files)
    if sitting.evidence_class is EvidenceClass.SENSOR and not files:
        raise Refused("A sensor's result needs what the sensor recorded, as an artifact.")
    if run and work.unknown.results.filter(artifacts__contains=[{"sha256": described[0].sha256}]).exists():
        raise Refused("This output of the runner is on the test's record already.")
    result = RuntimeResult.objects.create(
        unknown=work.unknown,
        probes_digest=work.unknown.probes_digest,
        by=work.access.user,
        outcome=outcome.result,
        why=outcome.reason,
        probe_results=msgspec.to_builtins(results),
        evidence_class=sitting.evidence_class,
        environment=clean_user_text(
            require_text(sitting.environment, "A result needs its environment: what ran, in which version.")
        ),
        not_checked=clean_user_text(require_text(sitting.not_checked, "A result must say what was not checked.")),
        notes=clean_user_text(sitting.notes),
        artifacts=msgspec.to_builtins(described),
        cautions=_cautions(work, run),
    )
    for artifact, file in zip(described, files, strict=True):
        artifacts.store_artifact(work.unknown.project_id, artifact, file)
    words = outcome.result.label.lower() + ("" if work.frozen else ", with no probes fixed beforehand")
    event = work.record(
        UnknownAction.RESULT,
        f"recorded a result of {work.name}: {words}",
        sitting.notes,
        ResultData(result.pk),
        state=UnknownState.ANSWERED,
        answer=f"{words.capitalize()}.",
        tested_at=result.at,
    )
    return work.add_to_finding_timeline(event, flag_finding=True)


def _runner_output(frozen: ProbeSet | None, sitting: ResultSubmission) -> ProbeRun | None:
    if sitting.output is None:
        return None
    if frozen is None:
        raise Refused("The runner's output belongs to frozen probes, and this test has none. Attach it as an artifact.")
    if sitting.evidence_class is EvidenceClass.SENSOR:
        raise Refused("The runner sees only the target's own replies, so its output is never a sensor's.")
    return read_results(sitting.output.name or "The output", sitting.output.read(FILE_BYTES + 1), frozen.probes)


def _probe_results(frozen: ProbeSet, sitting: ResultSubmission, run: ProbeRun | None) -> list[ProbeResult]:
    results = {result.probe: result for result in run.results} if run else {}
    for number, outcome in sitting.by_hand.items():
        if all(probe.number != number for probe in frozen.probes):
            raise Refused(f"This test has no probe {number}.")
        if results.setdefault(number, ProbeResult(number, outcome, "")).outcome is not outcome:
            raise Refused(f"The runner's output gives probe {number} another result than you chose. Leave yours empty.")
    if not results:
        raise Refused("Upload the runner's output, or choose the result of at least one probe.")
    return [results[number] for number in sorted(results)]


def _outcome(frozen: ProbeSet | None, sitting: ResultSubmission, results: list[ProbeResult]) -> RuntimeTestOutcome:
    if frozen:
        seen = {result.probe: result.outcome for result in results}
        outcome = outcome_of(frozen.probes, seen)
        skipped = [p.number for p in frozen.probes if p.kind is ProbeKind.MUST_NOT_TRIGGER and p.number not in seen]
        if skipped and outcome.result is ProbeVerdict.REPRODUCED:
            raise Refused(
                f"Probe {skipped[0]} could overturn this, so say what it showed: “inconclusive” if it did not run."
            )
        return outcome
    if sitting.outcome is None:
        raise Refused("Choose what happened.")
    return outcome_without_probes(sitting.outcome, allowed_got_through=sitting.allowed_got_through)


def _cautions(work: LockedUnknown, run: ProbeRun | None) -> list[str]:
    cautions = []
    if stake := work.involvement_of(work.access.user):
        alone = ": the project works alone" if work.access.project.works_alone else ""
        cautions.append(f"The tester also {stake} the claim{alone}.")
    if run and run.ran_at and work.frozen and run.ran_at + _CLOCK_SKEW < work.frozen.at:
        cautions.append("The runner's output is dated before the probes were frozen.")
    return cautions
