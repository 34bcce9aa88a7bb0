from datetime import date

from django.contrib.auth.models import User
from django.utils import timezone

from findings.access import assignee_named
from findings.errors import Refused
from findings.models.unknowns import UnknownEvent
from findings.outbox import mail
from findings.unknowns.locked_unknown import locked_unknown
from findings.vocabulary import MemberRole, UnknownAction


def assign_unknown(
    unknown_id: int, *, by: User, seen: str, assignee: str, due: date | None = None, reason: str = ""
) -> UnknownEvent:
    """`assignee` is a user name; empty for nobody."""
    with locked_unknown(unknown_id, by=by, needed=MemberRole.REVIEWER, seen=seen, overwrites=True) as locked:
        locked.require_open()
        if not assignee:
            return locked.add_to_finding_timeline(
                locked.record(UnknownAction.ASSIGN, f"left {locked.name} unassigned", reason, assignee=None, due=None)
            )
        project = locked.access.project
        person = assignee_named(project, assignee, by=by)
        if locked.unknown.is_test and (objection := locked.why_not_tester(person)):
            raise Refused(objection)
        if due and due < timezone.localdate() and due != locked.unknown.due:
            raise Refused(f"The due date, {due}, has passed.")
        summary = f"assigned {locked.name} to {person.username}" + (f", due {due}" if due else "")
        event = locked.record(UnknownAction.ASSIGN, summary, reason, assignee=person, due=due)
        mail(
            f"unknown:{event.pk}",
            project,
            [person],
            f"{by.username} assigned {locked.name} to you",
            locked.address,
            by=by,
        )
        return locked.add_to_finding_timeline(event)
