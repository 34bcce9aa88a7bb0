"""A test's outcome, from the results of its probes."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from verifier.probes.probe import Probe
from verifier.probes.vocabulary import ProbeKind, ProbeVerdict, describe_verdict


class RuntimeTestOutcome(Struct, frozen=True):
    result: ProbeVerdict
    reason: str


def outcome_of(probes: Sequence[Probe], results: Mapping[int, ProbeVerdict]) -> RuntimeTestOutcome:
    """`results` come from one run of the probes, by probe number. A probe may have none.

    Do not mix runs: a cookie that worked yesterday may be refused today because it has expired.
    """

    def probes_with(kind: ProbeKind, *wanted: ProbeVerdict | None) -> list[Probe]:
        return [probe for probe in probes if probe.kind is kind and (not wanted or results.get(probe.number) in wanted)]

    def describe(chosen: list[Probe]) -> str:
        return " ".join(_describe_result(probe, results.get(probe.number)) for probe in chosen)

    unsettled = (ProbeVerdict.INCONCLUSIVE, ProbeVerdict.ARGUED, None)
    claims, must_be_allowed = probes_with(ProbeKind.CLAIM), probes_with(ProbeKind.MUST_BE_ALLOWED)
    triggered = probes_with(ProbeKind.MUST_NOT_TRIGGER, ProbeVerdict.REPRODUCED)
    if not claims:
        return RuntimeTestOutcome(ProbeVerdict.INCONCLUSIVE, "No probe tests the claim itself.")
    if reproduced := probes_with(ProbeKind.CLAIM, ProbeVerdict.REPRODUCED):
        if triggered:
            return RuntimeTestOutcome(
                ProbeVerdict.INCONCLUSIVE, f"{describe(reproduced + triggered)} So nothing is confirmed."
            )
        return RuntimeTestOutcome(
            ProbeVerdict.REPRODUCED, describe(reproduced + probes_with(ProbeKind.MUST_NOT_TRIGGER, *unsettled))
        )
    if open_claims := probes_with(ProbeKind.CLAIM, *unsettled):
        result = (
            ProbeVerdict.ARGUED
            if probes_with(ProbeKind.CLAIM, ProbeVerdict.ARGUED) == claims
            else ProbeVerdict.INCONCLUSIVE
        )
        return RuntimeTestOutcome(result, f"{describe(open_claims)} That neither confirms nor clears the claim.")
    if not must_be_allowed or probes_with(ProbeKind.MUST_BE_ALLOWED, ProbeVerdict.REPRODUCED) != must_be_allowed:
        missing = describe(probes_with(ProbeKind.MUST_BE_ALLOWED, ProbeVerdict.CONTROL_HELD, *unsettled))
        return RuntimeTestOutcome(
            ProbeVerdict.INCONCLUSIVE,
            f"{describe(claims)} {missing or 'There is no must-be-allowed probe.'} {_REFUSAL_ALONE}",
        )
    return RuntimeTestOutcome(
        ProbeVerdict.CONTROL_HELD,
        describe(claims + must_be_allowed + triggered + probes_with(ProbeKind.EDGE, ProbeVerdict.REPRODUCED)),
    )


def outcome_without_probes(result: ProbeVerdict, *, allowed_got_through: bool = False) -> RuntimeTestOutcome:
    """For a result that was recorded with no probes fixed beforehand. A refusal alone still clears nothing."""
    reason = f"No probes were fixed beforehand. The tester's attempt {describe_verdict(ProbeKind.CLAIM, result)}."
    if result is not ProbeVerdict.CONTROL_HELD:
        return RuntimeTestOutcome(result, reason)
    if allowed_got_through:
        return RuntimeTestOutcome(result, f"{reason} A request that must be allowed got through.")
    return RuntimeTestOutcome(ProbeVerdict.INCONCLUSIVE, f"{reason} {_REFUSAL_ALONE}")


_REFUSAL_ALONE = (
    "A refusal clears the claim only if what must be allowed gets through, since an expired cookie is refused too."
)


def _describe_result(probe: Probe, result: ProbeVerdict | None) -> str:
    what = describe_verdict(probe.kind, result) if result else "has no result"
    return f"Probe {probe.number} ({probe.kind.label.lower()}) {what}."
