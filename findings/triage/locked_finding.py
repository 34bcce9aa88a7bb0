"""What every action on a finding shares: the lock, access, the version check and the workflow table."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from findings.access import Access, access_finding
from findings.errors import Refused, Stale
from findings.evidence.case import Case
from findings.models import Event, Finding
from findings.triage.effects import after_event
from findings.triage.workflow import TABLE
from findings.user_text import clean_user_text
from findings.vocabulary import Action
from verifier.exhibit_placement import grade


class Deciding(Case):
    """A locked finding, and the person who is acting on it."""

    def __init__(self, finding: Finding, access: Access, action: Action) -> None:
        super().__init__(finding)
        self.access = access
        self.action = action

    def record(self, summary: str, reason: str = "", data: Mapping[str, Any] | None = None, **fields: Any) -> Event:
        """Appends the event, and sets the finding's `fields` and the state that the table names."""
        move, finding, seen = TABLE[self.action], self.finding, self.evidence
        fields = ({"state": move.target} if move.target else {}) | ({"flag": ""} if move.clears_flag else {}) | fields
        after = {name: value for name, value in fields.items() if getattr(finding, name) != value}
        before = {name: getattr(finding, name) for name in after}
        for name, value in after.items():
            setattr(finding, name, value)
        finding.version += move.decides
        finding.evidence = grade(self.standing)
        amended = ["evidence"] if after.keys() & {"struck", "added"} else []
        finding.save(update_fields=["version", *after, *amended])
        event = Event.objects.create(
            finding=finding,
            action=self.action,
            by=self.access.user,
            summary=summary,
            reason=clean_user_text(reason),
            version=finding.version if move.decides else None,
            evidence=seen,
            before=before,
            after=after,
            data=data or {},
        )
        after_event(self, event)
        return event


@contextmanager
def deciding(finding_id: int, action: Action, *, by: User, version: int | None = None) -> Iterator[Deciding]:
    with transaction.atomic():
        access, finding = access_finding(by, finding_id, lock=True)
        move = TABLE[action]
        access.require(move.role)
        if move.decides and version != finding.version:
            raise Stale(version or 0)
        if finding.state not in move.sources:
            raise Refused(f"“{action.label}” does not apply to a finding that is {finding.state}.")
        if finding.merged_into_id and move.decides and action not in (Action.SPLIT, Action.UNDO):
            raise Refused(f"This finding was merged into #{finding.merged_into_id}. Decide there, or split it off.")
        yield Deciding(finding, access, action)
