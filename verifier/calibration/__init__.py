"""Asks a verifier about claims whose answers are known."""

from msgspec import Struct

from verifier.calibration.cases import CASES, SPECIMENS, CalibrationCase
from verifier.passes.question import Endpoint
from verifier.review import Asking, ClaimToVerify, Options, verify
from verifier.sources import open_source
from verifier.verification import AcceptedVerdict
from verifier.vocabulary import LabelledEnum, Severity, Verdict


class CalibrationResult(LabelledEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


class CalibrationTrial(Struct, frozen=True, kw_only=True):
    case: str
    expected: str
    result: CalibrationResult
    verdict: Verdict | None = None
    severity: Severity | None = None
    why: str = ""  # The verifier's rationale, or why it gave no answer.


class VerifierCalibration(Struct, frozen=True, kw_only=True):
    result: CalibrationResult
    model: str
    prompt: str
    trials: tuple[CalibrationTrial, ...]
    tokens: int


def calibrate(endpoint: Endpoint) -> VerifierCalibration:
    """Runs every case. No cached answer is used, so only fresh answers count."""
    with open_source(SPECIMENS) as source:
        claims = [ClaimToVerify(case.claim) for case in CASES]
        verified = verify(source, claims, Options(ecosystem="wordpress"), Asking(verifier=endpoint, concurrency=1))
    answers = {verification.discovery: verification for verification in verified.verifications}
    trials = tuple(
        _trial(case, answers.get(case.claim.id), verified.unverified.get(case.claim.id, "")) for case in CASES
    )
    results = {trial.result for trial in trials}
    return VerifierCalibration(
        # One wrong answer fails the calibration, even if other cases got no answer.
        result=next(
            each
            for each in (CalibrationResult.FAILED, CalibrationResult.INCONCLUSIVE, CalibrationResult.PASSED)
            if each in results
        ),
        model=endpoint.model,
        prompt=verified.records[0].prompt,
        trials=trials,
        tokens=verified.tokens,
    )


def _trial(case: CalibrationCase, answer: AcceptedVerdict | None, why_not: str) -> CalibrationTrial:
    if answer is None:
        return CalibrationTrial(
            case=case.claim.id, expected=case.expected, result=CalibrationResult.INCONCLUSIVE, why=why_not
        )
    return CalibrationTrial(
        case=case.claim.id,
        expected=case.expected,
        result=CalibrationResult.PASSED if case.is_right(answer) else CalibrationResult.FAILED,
        verdict=answer.verdict,
        severity=answer.severity,
        why=answer.rationale,
    )
