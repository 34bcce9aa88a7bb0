"""Reviews made here. `plan`, `review` and `verify` are the ways in; none of them needs a database."""

from verifier.review.options import Asking, Options, Policy, Root
from verifier.review.pipeline import Review, review
from verifier.review.planning import Plan, plan
from verifier.review.question_records import PassKind, Record
from verifier.review.verification_pass import Claim, Verified, estimate_verifying, verify

__all__ = [
    "Asking",
    "Claim",
    "Options",
    "PassKind",
    "Plan",
    "Policy",
    "Record",
    "Review",
    "Root",
    "Verified",
    "estimate_verifying",
    "plan",
    "review",
    "verify",
]
