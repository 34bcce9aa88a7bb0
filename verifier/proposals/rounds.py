"""Takes findings through their rounds, on the pass runner."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from verifier.passes.runner import Runner
from verifier.proposals.checks import check
from verifier.proposals.passes import Proposing, Ratifying
from verifier.proposals.values import ROUNDS, Attempt, Judged, Proposed
from verifier.review.options import Policy


def run_rounds(
    attempts: Sequence[Attempt], proposer: Runner, ratifier: Runner, policy: Policy
) -> Iterator[tuple[Attempt, Proposed | Judged]]:
    """Yields each proposal and verdict as it is added to its attempt. Every attempt ends settled, or with a failure."""
    proposing, ratifying = Proposing(proposer.endpoint.model, policy), Ratifying(ratifier.endpoint.model, policy)
    for _ in range(ROUNDS):
        for made in proposer.run(proposing, [each for each in attempts if each.awaits_proposal]):
            made.item.failure = made.why
            if made.result:
                made.item.proposals.append(replace(made.result, tokens=made.tokens))
                yield made.item, made.item.proposals[-1]
        for attempt in attempts:
            if attempt.awaits_verdict and (rejection := check(attempt.subject, attempt.proposals[-1])):
                attempt.verdicts.append(rejection)
                yield attempt, rejection
        for judged in ratifier.run(ratifying, [each for each in attempts if each.awaits_verdict]):
            judged.item.failure = judged.why
            if judged.result:
                judged.item.verdicts.append(replace(judged.result, tokens=judged.tokens))
                yield judged.item, judged.item.verdicts[-1]
