"""The enums of a runtime test."""

from verifier.vocabulary import LabelledEnum


class ProbeKind(LabelledEnum):
    CLAIM = "claim"
    MUST_BE_ALLOWED = "must_be_allowed"
    MUST_NOT_TRIGGER = "must_not_trigger"
    EDGE = "edge"
    VISIBILITY = "visibility"
    COST = "cost"


class ProbeVerdict(LabelledEnum):
    """What one probe showed, and also what a whole test showed.

    For a probe of any kind, `reproduced` says that the effect it looks for was seen, not that it passed. So it is the
    wanted result of a must-be-allowed probe (it got through), and the unwanted one of a must-not-trigger probe.
    """

    REPRODUCED = "reproduced"
    CONTROL_HELD = "control_held"
    INCONCLUSIVE = "inconclusive"  # It could not run, or proved nothing.
    ARGUED = "argued"  # Reasoning; nothing was run.


class EvidenceClass(LabelledEnum):
    """Who or what saw a result, weakest first."""

    AUTHOR = "author"
    INDEPENDENT = "independent"
    SENSOR = "sensor"  # Saw the effect outside the target's own replies, which the runner never does.

    @property
    def label(self) -> str:
        return {
            EvidenceClass.AUTHOR: "The claim's own author",
            EvidenceClass.INDEPENDENT: "An independent person or implementation",
            EvidenceClass.SENSOR: "An independent sensor",
        }[self]


def describe_verdict(kind: ProbeKind, result: ProbeVerdict) -> str:
    """A probe's result in words that cannot be mistaken for the test's outcome."""
    return {
        (ProbeKind.MUST_BE_ALLOWED, ProbeVerdict.REPRODUCED): "got through, as it must",
        (ProbeKind.MUST_BE_ALLOWED, ProbeVerdict.CONTROL_HELD): "was refused, but must be allowed",
        (ProbeKind.MUST_NOT_TRIGGER, ProbeVerdict.REPRODUCED): "triggered, but must not",
        (ProbeKind.MUST_NOT_TRIGGER, ProbeVerdict.CONTROL_HELD): "did not trigger",
    }.get((kind, result)) or {
        ProbeVerdict.REPRODUCED: "showed the effect",
        ProbeVerdict.CONTROL_HELD: "was refused",
        ProbeVerdict.INCONCLUSIVE: "proved nothing",
        ProbeVerdict.ARGUED: "was argued, not run",
    }[result]
