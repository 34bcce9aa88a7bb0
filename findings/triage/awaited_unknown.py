"""What a waiting finding waits for."""

from findings.evidence.case import FindingCase
from findings.ledger.event_data import AskData
from findings.models import Unknown
from findings.vocabulary import Action


def awaited_unknown(case: FindingCase) -> Unknown | None:
    """The unknown that its latest request was for, in whatever state that is now."""
    asked = case.latest(Action.ASK)
    return next((each for each in case.unknowns if asked and each.pk == AskData.of(asked).unknown), None)
