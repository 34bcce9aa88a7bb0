"""What a step leaves behind: a note on the timeline, mail, and a call of the webhook, all under one key."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils.functional import cached_property

from findings import outbox
from findings.access import members
from findings.ledger.append import NewEvent, append_events
from findings.ledger.event_data import RemediationData
from findings.models import Project
from findings.models.remediation import Clock, ClockStatus
from findings.remediation.clock_rules import Happening, Step, day, deadline_words
from findings.vocabulary import Action, MemberRole

_UNCALLED = (Happening.PLANNED, Happening.DEADLINE_MOVED, Happening.SET_ASIDE, Happening.STARTED)
_LINES = {
    Happening.REMINDED: "Finding #{number} is due on {due}",
    Happening.ESCALATED: "Finding #{number} is late: it was due on {due}",
    Happening.EXPIRED: "The accepted risk of finding #{number} has expired; {deadline}",
    Happening.REOPENED: "Finding #{number} is reported again; {deadline}",
}


def clock_path(finding_id: int) -> str:
    return f"{outbox.finding_path(finding_id)}remediation/"


class Telling:
    def __init__(self, project: Project) -> None:
        self._project = project

    def tell(self, steps: Sequence[tuple[Clock, Step]], by: User | None = None) -> None:
        notes = [
            NewEvent(
                finding_id=clock.pk,
                action=Action.REMEDIATION,
                by=by,
                summary=step.summary,
                reason=step.reason,
                data=RemediationData(step.happening, clock.cycle, clock.due_on),
            )
            for clock, step in steps
        ]
        append_events(notes)
        for clock, step in steps:
            key = f"{clock.pk}:{step.happening}:{clock.cycle}"
            if outbox.has_webhook() and step.happening not in _UNCALLED:
                outbox.call_webhook(key, f"remediation.{step.happening}", clock.finding, self._details(clock, by))
            if outbox.has_mail() and step.happening in _LINES and clock.status == ClockStatus.RUNNING:
                line = _LINES[step.happening].format(
                    number=clock.pk, due=day(clock.due_on), deadline=deadline_words(clock)
                )
                outbox.mail(key, self._project, self._hearers(clock, step), line, clock_path(clock.pk))

    @cached_property
    def _members(self) -> dict[int | None, User]:
        administrators = User.objects.filter(is_superuser=True, is_active=True)
        return {person.pk: person for person in (*members(self._project), *administrators)}

    @cached_property
    def _approvers(self) -> list[User]:
        return list(members(self._project, MemberRole.APPROVER))

    def _hearers(self, clock: Clock, step: Step) -> list[User | None]:
        """Approvers hear what they can act on, and all that has no owner who can be reached."""
        owner = self._members.get(clock.owner_id)
        wider = step.happening in (Happening.ESCALATED, Happening.EXPIRED) or not (owner and owner.email)
        return [owner, *(self._approvers if wider else ())]

    def _details(self, clock: Clock, by: User | None) -> dict[str, object]:
        owner = self._members.get(clock.owner_id)
        return {
            "by": by.username if by else None,
            "cycle": clock.cycle,
            "owner": owner.username if owner else None,
            "due_on": clock.due_on,
            "accepted_until": clock.accepted_until,
            "ticket": clock.ticket or None,
        }
