"""What holds between merged findings, whether a merge, a split or an undo changed them.

A merged finding points at its head, where people decide. A head is never merged itself, so there are no chains or
rings. A head is `upheld` while a finding merged into it is live, so it stays in the queue when its own tool drops it.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef

from findings.errors import Refused
from findings.evidence.case import Case
from findings.models import Event, Finding
from findings.models.findings import LIVE
from findings.vocabulary import Action


def partner(case: Case, finding_id: int) -> Finding:
    """Locks the other finding without waiting: two people who merge a pair in opposite ways must not deadlock."""
    others = Finding.objects.filter(project=case.project, pk=finding_id).exclude(pk=case.finding.pk)
    if found := others.select_for_update(no_key=True, skip_locked=True).first():
        return found
    if others.exists():
        raise Refused(f"Somebody is deciding on #{finding_id} right now. Try again.")
    raise Refused(f"#{finding_id} is no other finding of this project.")


def join(case: Case, head: Finding, event: Event) -> None:
    """After `event` has pointed the finding at `head`. A refusal takes that event back."""
    if head.merged_into_id:
        raise Refused(f"#{head.pk} was itself merged into #{head.merged_into_id}. Merge into that one.")
    if case.finding.merged.exists():
        raise Refused(f"Findings were merged into #{case.finding.pk}. Merge #{head.pk} into it, or split them first.")
    note(head, Action.MERGE, f"merged #{case.finding.pk} of {case.finding.tool} into it", event)
    refresh_upheld([head.pk])


def part(case: Case, head: Finding, event: Event) -> None:
    note(head, Action.SPLIT, f"split #{case.finding.pk} off it", event)
    refresh_upheld([head.pk])


def note(other: Finding, action: Action, summary: str, event: Event) -> None:
    """On the other finding's timeline. It makes no version there."""
    Event.objects.create(finding=other, action=action, by=event.by, summary=summary, reason=event.reason)


def follow_undo(case: Case, event: Event) -> None:
    """An effect: undoing a split is a merge, and must keep the same rules."""
    if event.action == Action.UNDO and "merged_into_id" in event.after:
        if head_id := event.after["merged_into_id"]:
            join(case, partner(case, head_id), event)
        else:
            part(case, partner(case, event.before["merged_into_id"]), event)


def refresh_upheld(head_ids: Iterable[Any]) -> None:
    upheld = Exists(Finding.objects.filter(LIVE, merged_into=OuterRef("pk")))
    Finding.objects.filter(pk__in=head_ids).exclude(upheld=upheld).update(upheld=upheld)
