from findings.evidence.case import Case
from findings.models import Event, Unknown
from findings.models.unknowns import UnknownEvent
from findings.vocabulary import Action, Step, UnknownState

_UNDONE = "The request was undone."


def follow_event(case: Case, event: Event) -> None:
    """Undoing a request withdraws the unknown that it raised, unless somebody has worked on that since."""
    if event.action != Action.UNDO or event.by is None:
        return
    undone = next(each for each in case.events if each.pk == event.data["undoes"])
    if undone.action != Action.ASK or not undone.data.get("raised"):
        return
    # Whoever holds its lock is working on it, and waits for this finding's.
    raised = Unknown.objects.filter(pk=undone.data["unknown"]).select_for_update(no_key=True, skip_locked=True).first()
    if raised and not raised.events.exclude(step=Step.RAISE).exists():
        raised.state, raised.answer = UnknownState.SUPERSEDED, _UNDONE
        raised.save(update_fields=["state", "answer"])
        UnknownEvent.objects.create(
            unknown=raised, step=Step.UNDO, by=event.by, summary="undid the request", assertion=raised.assertion
        )
