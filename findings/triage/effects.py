"""What follows from a person's event, in the same transaction. An effect never decides anything."""

from collections.abc import Callable

from findings.evidence.case import Case
from findings.models import Event
from findings.remediation.sync_clocks import follow_decision
from findings.triage.merges import follow_undo
from findings.triage.notifications import announce
from findings.unknowns.effects import follow_event

EFFECTS: tuple[Callable[[Case, Event], None], ...] = (follow_event, follow_undo, announce, follow_decision)


def after_event(case: Case, event: Event) -> None:
    for effect in EFFECTS:
        effect(case, event)
