"""Which events count. An event that was undone stays on the timeline, and is otherwise as if it had not happened."""

from collections.abc import Sequence

from django.db.models import BigIntegerField, Exists, OuterRef, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from findings.ledger.event_data import UndoData
from findings.models import Event
from findings.vocabulary import Action

# `without_undone`, for queries that are written in SQL.
EVENTS_NOT_UNDONE = """(
    SELECT * FROM findings_event AS event WHERE NOT EXISTS (
        SELECT FROM findings_event AS undo
        WHERE undo.finding_id = event.finding_id AND undo.action = 'undo' AND undo.data->'undoes' = to_jsonb(event.id)
    )
)"""


def without_undone(events: Sequence[Event]) -> list[Event]:
    """Of one finding's events, those that no undo among them takes back."""
    undone = {UndoData.of(event).undoes for event in events if event.action == Action.UNDO}
    return [event for event in events if event.pk not in undone]


def events_not_undone() -> QuerySet[Event]:
    """`without_undone` for the ORM. A test holds the three forms together."""
    undos = Event.objects.filter(finding=OuterRef("finding"), action=Action.UNDO)
    undoing = undos.alias(undoes=Cast(KT("data__undoes"), BigIntegerField())).filter(undoes=OuterRef("pk"))
    return Event.objects.filter(~Exists(undoing))
