"""Reviews made here. `plan`, `review` and `verify` are the ways in; none of them needs a database."""

from verifier.review.options import Asking, Options, Policy, Root
from verifier.review.planning import Plan, plan
from verifier.review.records import PassKind, Record
from verifier.review.reviewing import Review, review
from verifier.review.verifying import Claim, Verified, estimate_verifying, verify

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
