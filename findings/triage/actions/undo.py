from django.contrib.auth.models import User

from findings.errors import Forbidden, Refused
from findings.evidence.case import FindingCase
from findings.ledger.event_data import MergeData, ResolveData, UndoData
from findings.models import Event
from findings.triage.locked_finding import deciding
from findings.triage.workflow import TRANSITIONS
from findings.vocabulary import Action

_OF_A_PUBLICATION = (Action.PUBLISH, Action.CORRECT, Action.REVISE, Action.RETRACT)


def last_decision(case: FindingCase) -> Event | None:
    """Comments and assignments decide nothing, so they neither can be undone nor stand in the way."""
    return next((event for event in reversed(case.events) if event.version), None)


def can_be_undone(event: Event) -> bool:
    if event.action in _OF_A_PUBLICATION or (event.action == Action.RESOLVE and ResolveData.of(event).of_publication):
        return False
    if event.action == Action.MERGE and (not event.new_fields.merged_into_id or MergeData.of(event).carried):
        return False
    return event.by_id is not None and event.version is not None and event.action not in (Action.UNDO, Action.ANSWER)


def undo(finding_id: int, *, by: User, version: int) -> Event:
    with deciding(finding_id, Action.UNDO, by=by, version=version) as case:
        event = last_decision(case)
        if event is None or not can_be_undone(event):
            raise Refused(
                "Only a person's latest decision can be undone, and never a publication's, "
                "or a merge that changed the finding that was kept."
            )
        if event.by_id != by.pk:
            raise Forbidden("Only its author can undo a decision.")
        case.access.require(TRANSITIONS[Action(event.action)].role)
        return case.record(f"undid “{event.summary}”", data=UndoData(event.pk), sets=event.old_fields)
