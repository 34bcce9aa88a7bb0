"""Asks a verifier about claims whose answers are known."""

from msgspec import Struct

from verifier.calibration.cases import CASES, SPECIMENS, Case
from verifier.passes.question import Endpoint
from verifier.review import Asking, Claim, Options, verify
from verifier.sources import open_source
from verifier.verification import Verification
from verifier.vocabulary import Severity, Verdict, Word


class Standing(Word):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


class Trial(Struct, frozen=True, kw_only=True):
    case: str
    expected: str
    result: Standing
    verdict: Verdict | None = None
    severity: Severity | None = None
    why: str = ""  # The verifier's rationale, or why it gave no answer.


class Calibration(Struct, frozen=True, kw_only=True):
    result: Standing
    model: str
    prompt: str
    trials: tuple[Trial, ...]
    tokens: int


def calibrate(endpoint: Endpoint) -> Calibration:
    """It has no store of answers, so only what the verifier writes now can count."""
    with open_source(SPECIMENS) as source:
        claims = [Claim(case.claim) for case in CASES]
        verified = verify(source, claims, Options(ecosystem="wordpress"), Asking(verifier=endpoint, concurrency=1))
    answers = {verification.discovery: verification for verification in verified.verifications}
    trials = tuple(
        _trial(case, answers.get(case.claim.id), verified.unverified.get(case.claim.id, "")) for case in CASES
    )
    results = {trial.result for trial in trials}
    return Calibration(
        # One wrong answer settles it, whatever went unanswered.
        result=next(each for each in (Standing.FAILED, Standing.INCONCLUSIVE, Standing.PASSED) if each in results),
        model=endpoint.model,
        prompt=verified.records[0].prompt,
        trials=trials,
        tokens=verified.tokens,
    )


def _trial(case: Case, answer: Verification | None, why_not: str) -> Trial:
    if answer is None:
        return Trial(case=case.claim.id, expected=case.expected, result=Standing.INCONCLUSIVE, why=why_not)
    return Trial(
        case=case.claim.id,
        expected=case.expected,
        result=Standing.PASSED if case.is_right(answer) else Standing.FAILED,
        verdict=answer.verdict,
        severity=answer.severity,
        why=answer.rationale,
    )
