"""A test's outcome, from the results of its probes."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from verifier.probes.probe import Probe
from verifier.probes.vocabulary import ProbeKind, Result, meaning


class Outcome(Struct, frozen=True):
    result: Result
    reason: str


def outcome_of(probes: Sequence[Probe], results: Mapping[int, Result]) -> Outcome:
    """`results` are those of one sitting, by probe number; a probe may have none.

    Do not mix sittings: that a cookie got through yesterday says nothing of why it is refused today.
    """

    def having(kind: ProbeKind, *wanted: Result | None) -> list[Probe]:
        return [probe for probe in probes if probe.kind is kind and (not wanted or results.get(probe.number) in wanted)]

    def told(some: list[Probe]) -> str:
        return " ".join(_told(probe, results.get(probe.number)) for probe in some)

    unsettled = (Result.INCONCLUSIVE, Result.ARGUED, None)
    claims, twins = having(ProbeKind.CLAIM), having(ProbeKind.MUST_BE_ALLOWED)
    triggered = having(ProbeKind.MUST_NOT_TRIGGER, Result.REPRODUCED)
    if not claims:
        return Outcome(Result.INCONCLUSIVE, "No probe tests the claim itself.")
    if shown := having(ProbeKind.CLAIM, Result.REPRODUCED):
        if triggered:
            return Outcome(Result.INCONCLUSIVE, f"{told(shown + triggered)} So nothing is confirmed.")
        return Outcome(Result.REPRODUCED, told(shown + having(ProbeKind.MUST_NOT_TRIGGER, *unsettled)))
    if open_claims := having(ProbeKind.CLAIM, *unsettled):
        result = Result.ARGUED if having(ProbeKind.CLAIM, Result.ARGUED) == claims else Result.INCONCLUSIVE
        return Outcome(result, f"{told(open_claims)} That neither confirms nor clears the claim.")
    if not twins or having(ProbeKind.MUST_BE_ALLOWED, Result.REPRODUCED) != twins:
        missing = told(having(ProbeKind.MUST_BE_ALLOWED, Result.CONTROL_HELD, *unsettled))
        return Outcome(
            Result.INCONCLUSIVE, f"{told(claims)} {missing or 'There is no must-be-allowed probe.'} {_REFUSAL_ALONE}"
        )
    return Outcome(Result.CONTROL_HELD, told(claims + twins + triggered + having(ProbeKind.EDGE, Result.REPRODUCED)))


def outcome_without_probes(result: Result, *, allowed_got_through: bool = False) -> Outcome:
    """For a result that was recorded with no probes fixed beforehand. A refusal alone still clears nothing."""
    reason = f"No probes were fixed beforehand. The tester's attempt {meaning(ProbeKind.CLAIM, result)}."
    if result is not Result.CONTROL_HELD:
        return Outcome(result, reason)
    if allowed_got_through:
        return Outcome(result, f"{reason} A request that must be allowed got through.")
    return Outcome(Result.INCONCLUSIVE, f"{reason} {_REFUSAL_ALONE}")


_REFUSAL_ALONE = (
    "A refusal clears the claim only if what must be allowed gets through, since an expired cookie is refused too."
)


def _told(probe: Probe, result: Result | None) -> str:
    what = meaning(probe.kind, result) if result else "has no result"
    return f"Probe {probe.number} ({probe.kind.label.lower()}) {what}."
