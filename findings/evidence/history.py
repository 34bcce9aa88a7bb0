"""One finding and its own events. A rule that needs no claim or exhibit takes this, and so can be asked of many."""

from collections.abc import Sequence

from django.utils.functional import cached_property

from findings.ledger.event_data import PublishData
from findings.ledger.undone import without_undone
from findings.models import Event, Finding
from findings.vocabulary import Action, FindingState


class FindingHistory:
    def __init__(self, finding: Finding) -> None:
        self.finding = finding
        self.project = finding.project

    @cached_property
    def events(self) -> list[Event]:
        """Oldest first."""
        if not getattr(self.finding, "has_events", True):
            return []
        return list(Event.objects.filter(finding=self.finding.pk).select_related("by").order_by("id"))

    def effective(self, *actions: Action) -> list[Event]:
        """The events of these kinds that were not undone."""
        return [event for event in without_undone(self.events) if event.action in actions]

    def latest(self, *actions: Action) -> Event | None:
        return next(reversed(self.effective(*actions)), None)

    def since(self, event: Event) -> Sequence[Event]:
        return [later for later in self.events if later.pk > event.pk]

    @property
    def promotion(self) -> Event | None:
        return self.latest(Action.PROMOTE)

    @property
    def dispute(self) -> Event | None:
        return self.latest(Action.DISPUTE) if self.finding.state == FindingState.DISPUTED else None

    @property
    def publication_number(self) -> int | None:
        event = self.latest(Action.PUBLISH)
        return PublishData.of(event).publication if event else None
