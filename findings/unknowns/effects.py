"""What a finding's events do to its unknowns."""

from findings.ledger.event_data import AskData, UndoData
from findings.models import Event, Unknown
from findings.models.unknowns import UnknownEvent
from findings.vocabulary import Action, UnknownAction, UnknownState

_UNDONE = "The request was undone."


def withdraw_undone_request(event: Event) -> None:
    """An effect: undoing a request withdraws the unknown that it raised, unless somebody has worked on that since."""
    undone = Event.objects.get(pk=UndoData.of(event).undoes)
    if undone.action != Action.ASK or not (request := AskData.of(undone)).raised:
        return
    assert event.by
    # Whoever holds its lock is working on it, and waits for this finding's.
    raised = Unknown.objects.filter(pk=request.unknown).select_for_update(no_key=True, skip_locked=True).first()
    if raised and not raised.events.exclude(step=UnknownAction.RAISE).exists():
        raised.state, raised.answer = UnknownState.SUPERSEDED, _UNDONE
        raised.save(update_fields=["state", "answer"])
        UnknownEvent.objects.create(
            unknown=raised,
            step=UnknownAction.UNDO,
            by=event.by,
            summary="undid the request",
            assertion=raised.assertion,
        )
