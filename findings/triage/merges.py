"""The rules of merged findings, which a merge, a split and an undo all keep.

A merged finding points at its head, where people decide. A head is never merged itself, so there are no chains or
rings. A head is `upheld` while a finding merged into it is live, so it stays in the queue when its own tool drops it.
"""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from findings.errors import Refused
from findings.ledger.append import NewEvent, append_event
from findings.models import Event, Finding
from findings.models.findings import REPORTED_ON_MAIN
from findings.vocabulary import Action


def lock_other_finding(finding: Finding, finding_id: int) -> Finding:
    """Locks the other finding without waiting: two people who merge a pair in opposite ways must not deadlock."""
    others = Finding.objects.filter(project=finding.project_id, pk=finding_id).exclude(pk=finding.pk)
    if found := others.select_for_update(no_key=True, skip_locked=True).first():
        return found
    if others.exists():
        raise Refused(f"Somebody is deciding on #{finding_id} right now. Try again.")
    raise Refused(f"#{finding_id} is no other finding of this project.")


def after_merge(head: Finding, event: Event) -> None:
    """After `event` has pointed the finding at `head`. A refusal takes that event back."""
    if head.merged_into_id:
        raise Refused(f"#{head.pk} was itself merged into #{head.merged_into_id}. Merge into that one.")
    if event.finding.merged.exists():
        raise Refused(f"Findings were merged into #{event.finding.pk}. Merge #{head.pk} into it, or split them first.")
    note_on_other_finding(head, Action.MERGE, f"merged #{event.finding.pk} of {event.finding.tool} into it", event)
    refresh_upheld([head.pk])


def after_split(head: Finding, event: Event) -> None:
    note_on_other_finding(head, Action.SPLIT, f"split #{event.finding.pk} off it", event)
    refresh_upheld([head.pk])


def note_on_other_finding(other: Finding, action: Action, summary: str, event: Event) -> None:
    """On the other finding's timeline. It makes no version there."""
    append_event(NewEvent(finding_id=other.pk, action=action, by=event.by, summary=summary, reason=event.reason), other)


def update_merge_after_undo(event: Event) -> None:
    """An effect: undoing a split is a merge, and must keep the same rules."""
    if head_id := event.new_fields.merged_into_id:
        after_merge(lock_other_finding(event.finding, head_id), event)
    elif head_id := event.old_fields.merged_into_id:
        after_split(lock_other_finding(event.finding, head_id), event)


def refresh_upheld(head_ids: Iterable[int] | QuerySet[Finding, object]) -> None:
    upheld = Exists(Finding.objects.filter(REPORTED_ON_MAIN, merged_into=OuterRef("pk")))
    Finding.objects.filter(pk__in=head_ids).exclude(upheld=upheld).update(upheld=upheld)
