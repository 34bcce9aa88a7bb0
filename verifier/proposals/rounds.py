"""Runs the rounds of proposing, checking and ratifying a fix for each finding."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from verifier.passes.runner import PassRunner
from verifier.proposals.checks import check_proposal
from verifier.proposals.passes import ProposePass, RatifyPass
from verifier.proposals.values import ROUNDS, ProposalAttempt, ProposalVerdict, ProposedFix
from verifier.review.options import ReviewPolicy


def run_rounds(
    attempts: Sequence[ProposalAttempt], proposer: PassRunner, ratifier: PassRunner, policy: ReviewPolicy
) -> Iterator[tuple[ProposalAttempt, ProposedFix | ProposalVerdict]]:
    """Yields each proposal and verdict as it is added to its attempt. Every attempt ends settled, or with a failure."""
    propose_pass, ratify_pass = (
        ProposePass(proposer.endpoint.model, policy),
        RatifyPass(ratifier.endpoint.model, policy),
    )
    for _ in range(ROUNDS):
        for proposed in proposer.run(propose_pass, [each for each in attempts if each.awaits_proposal]):
            proposed.item.failure = proposed.why
            if proposed.result:
                proposed.item.proposals.append(replace(proposed.result, tokens=proposed.tokens))
                yield proposed.item, proposed.item.proposals[-1]
        for attempt in attempts:
            if attempt.awaits_verdict and (rejection := check_proposal(attempt.subject, attempt.proposals[-1])):
                attempt.verdicts.append(rejection)
                yield attempt, rejection
        for judged in ratifier.run(ratify_pass, [each for each in attempts if each.awaits_verdict]):
            judged.item.failure = judged.why
            if judged.result:
                judged.item.verdicts.append(replace(judged.result, tokens=judged.tokens))
                yield judged.item, judged.item.verdicts[-1]
