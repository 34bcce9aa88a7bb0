"""Undoes a run's events, and with them what it did to people's decisions."""

from collections import defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Q
from msgspec import UNSET
from msgspec.structs import replace

from findings.importing.replay import ReplayedSighting
from findings.ledger.append import NewEvent, append_events
from findings.ledger.event_data import ResolveData, UndoData
from findings.ledger.undone import without_undone
from findings.models import Event, Finding, Run
from findings.models.events import FindingFields
from findings.vocabulary import Action, AttentionFlag, FindingState

_CAUSED_BY_RUNS = (Action.EVIDENCE_CHANGED, Action.NEARBY_CHANGED, Action.GONE, Action.BACK, Action.DISCLOSURE)
_UNDONE = Q(action__in=_CAUSED_BY_RUNS) | Q(action=Action.UNKNOWN, data__has_key="unknown")  # An outdated answer.


@dataclass
class Reversal:
    finding: Finding
    event: Event
    decided_since: Event | None  # It stands, though it was made on the run's evidence.
    disputed_state: FindingState | None = None  # What a dispute that has come to nothing since would have restored.

    @property
    def fields(self) -> FindingFields:
        """What the finding's fields become."""
        if self.decided_since:
            return FindingFields(
                flag=AttentionFlag.EVIDENCE_CHANGED if self.finding.state != FindingState.OPEN else UNSET
            )
        own_flag = self.finding.flag == self.event.new_fields.flag
        fields = self.event.old_fields if own_flag else replace(self.event.old_fields, flag=UNSET)
        return replace(fields, state=self.disputed_state) if self.disputed_state else fields

    @property
    def restores_decision(self) -> bool:
        return bool(self.fields.differing_from(self.finding).as_dict().keys() - {"flag"})


def reversals(run: Run, replayed: dict[int, ReplayedSighting], *, lock: bool) -> list[Reversal]:
    """Newest first. Where the earlier evidence does not return, as a later run has replaced it, the event stands."""
    events = [
        event
        for event in Event.objects.filter(_UNDONE, run=run).defer("data").order_by("-id")
        if (seen := replayed.get(event.finding_id)) is None or seen.run_id < run.pk
    ]
    rows = Finding.objects.filter(id__in=[each.finding_id for each in events]).defer("search").order_by("id")
    findings = {each.pk: each for each in (rows.select_for_update(no_key=True) if lock else rows)}
    others = defaultdict(list)
    of_versioned = Event.objects.filter(finding__in=[each.finding_id for each in events if each.version])
    for event in of_versioned.exclude(run=run).exclude(version=None).select_related("by").order_by("id"):
        others[event.finding_id].append(event)
    return [
        _reversal(findings[each.finding_id], each, others[each.finding_id] if each.version else []) for each in events
    ]


def _reversal(finding: Finding, event: Event, others: list[Event]) -> Reversal:
    """A dispute that was dismissed or withdrawn decided nothing."""
    decisions, disputed_state = list[Event](), None
    for each in without_undone(others):
        if each.action == Action.WITHDRAW or (each.action == Action.RESOLVE and not ResolveData.of(each).upheld):
            dispute = next(earlier for earlier in reversed(decisions) if earlier.action == Action.DISPUTE)
            decisions.remove(dispute)
            if dispute.pk < event.pk < each.pk:
                disputed_state = dispute.old_fields.state or None
        elif each.action != Action.UNDO:
            decisions.append(each)
    return Reversal(
        finding, event, decisions[-1] if decisions and decisions[-1].pk > event.pk else None, disputed_state
    )


def write_reversals(listed: list[Reversal], by: User, reason: str) -> None:
    events, changed = [], {}
    for each in listed:
        finding, undone = each.finding, each.event
        summary = f"set run {undone.run_id} aside, which undoes “{undone.summary}”"
        if each.decided_since:
            summary = f"set run {undone.run_id} aside. The earlier evidence is back, and later decisions stand"
        after = each.fields.differing_from(finding)
        if undone.version or after.as_dict():
            changed[finding.pk] = finding
        finding.version += bool(undone.version)
        events.append(
            NewEvent(
                finding_id=finding.pk,
                action=Action.UNDO,
                by=by,
                run_id=undone.run_id,
                summary=summary,
                reason=reason,
                version=finding.version if undone.version else None,
                before=after.apply_to(finding),
                after=after,
                data=UndoData(undone.pk),
            )
        )
    names = {"version", *(name for event in events for name in event.after.as_dict())}
    Finding.objects.bulk_update(changed.values(), sorted(names), batch_size=500)
    append_events(events)
