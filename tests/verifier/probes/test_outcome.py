import pytest

from verifier.probes.outcome import outcome_of, outcome_without_probes
from verifier.probes.probe import Probe
from verifier.probes.vocabulary import ProbeKind, ProbeVerdict

KINDS = {
    "claim": ProbeKind.CLAIM,
    "allow": ProbeKind.MUST_BE_ALLOWED,
    "never": ProbeKind.MUST_NOT_TRIGGER,
    "edge": ProbeKind.EDGE,
}
RESULTS = {
    "seen": ProbeVerdict.REPRODUCED,
    "held": ProbeVerdict.CONTROL_HELD,
    "unclear": ProbeVerdict.INCONCLUSIVE,
    "argued": ProbeVerdict.ARGUED,
}


def outcome(sitting):
    pairs = dict(enumerate((pair.split(":") for pair in sitting.split()), 1))
    probes = [Probe(number=number, kind=KINDS[kind]) for number, (kind, _) in pairs.items()]
    return outcome_of(probes, {number: RESULTS[result] for number, (_, result) in pairs.items() if result})


@pytest.mark.parametrize(
    ("sitting", "expected"),
    [
        ("claim:seen allow:seen", "reproduced"),
        ("claim:seen allow:held", "reproduced"),
        ("claim:seen never:held", "reproduced"),
        ("claim:seen never:unclear", "reproduced"),
        ("claim:seen claim:held allow:seen edge:", "reproduced"),
        ("claim:seen allow:seen never:seen", "inconclusive"),
        ("claim:held allow:seen", "control_held"),
        ("claim:held allow:seen never:seen", "control_held"),
        ("claim:held allow:held", "inconclusive"),
        ("claim:held allow:unclear", "inconclusive"),
        ("claim:held allow:argued", "inconclusive"),
        ("claim:held allow:", "inconclusive"),
        ("claim:held allow:seen allow:held", "inconclusive"),
        ("claim:held edge:seen", "inconclusive"),
        ("claim:held claim:unclear allow:seen edge:held", "inconclusive"),
        ("claim:held claim:argued allow:seen edge:held", "inconclusive"),
        ("claim:unclear allow:seen", "inconclusive"),
        ("claim: allow:seen edge:seen", "inconclusive"),
        ("claim:argued allow:seen", "argued"),
        ("allow:seen", "inconclusive"),
        ("", "inconclusive"),
    ],
)
def test_the_outcome_follows_from_the_probes(sitting, expected):
    assert outcome(sitting).result == expected


def test_the_reason_names_the_probes_that_decided():
    assert outcome("claim:seen allow:seen never:seen").reason == (
        "Probe 1 (claim) showed the effect. Probe 3 (must not trigger) triggered, but must not. "
        "So nothing is confirmed."
    )


def test_without_probes_a_refusal_clears_only_if_an_allowed_request_got_through():
    assert outcome_without_probes(ProbeVerdict.CONTROL_HELD).result == "inconclusive"
    assert outcome_without_probes(ProbeVerdict.CONTROL_HELD, allowed_got_through=True).result == "control_held"


def test_a_result_without_probes_says_so():
    found = outcome_without_probes(ProbeVerdict.REPRODUCED)
    assert found.result == "reproduced"
    assert found.reason == "No probes were fixed beforehand. The tester's attempt showed the effect."
