"""Reviews source code with a model. Call `plan`, `review` or `verify`; none of them needs a database."""

from verifier.review.options import Asking, Options, ReviewPolicy, Root
from verifier.review.pipeline import ReviewResult, review
from verifier.review.planning import ReviewPlan, plan
from verifier.review.question_records import PassKind, QuestionRecord
from verifier.review.verification_pass import ClaimToVerify, VerifyResult, estimate_verify_tokens, verify

__all__ = [
    "Asking",
    "ClaimToVerify",
    "Options",
    "PassKind",
    "QuestionRecord",
    "ReviewPlan",
    "ReviewPolicy",
    "ReviewResult",
    "Root",
    "VerifyResult",
    "estimate_verify_tokens",
    "plan",
    "review",
    "verify",
]
