"""What every action on an unknown shares: the locks, access, its own record, and what its finding hears of it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from findings.access import access_finding
from findings.errors import Forbidden, Refused
from findings.evidence.case import Case
from findings.models import Event
from findings.models.unknowns import UnknownEvent
from findings.triage.awaited_unknown import awaited
from findings.triage.locked_finding import Deciding
from findings.unknowns.detail import Inquiry, access_unknown
from findings.user_text import clean_user_text
from findings.vocabulary import Action, Flag, MemberRole, State, Step


class Working(Inquiry):
    """A locked unknown, and the person who is acting on it."""

    @property
    def name(self) -> str:
        return self.unknown.name

    @property
    def address(self) -> str:
        return f"/p/{self.access.project.slug}/{self.unknown.route}"

    def require_open(self) -> None:
        if not self.unknown.is_open:
            raise Refused(f"{self.name.capitalize()} is {self.unknown.state}. Reopen it first.")

    def require_tester(self) -> None:
        if not self.unknown.is_test:
            raise Refused(f"{self.name.capitalize()} is not a runtime test.")
        if bar := self.bar_on_testing:
            raise Forbidden(bar)

    def record(
        self, step: Step, summary: str, reason: str = "", data: Mapping[str, Any] | None = None, **fields: Any
    ) -> UnknownEvent:
        """Appends the event, and sets the unknown's `fields`."""
        for name, value in fields.items():
            setattr(self.unknown, name, value)
        self.unknown.save(update_fields=list(fields))
        return UnknownEvent.objects.create(
            unknown=self.unknown,
            step=step,
            by=self.access.user,
            summary=summary,
            reason=clean_user_text(reason),
            assertion=self.unknown.assertion,
            data=data or {},
        )

    def tell_finding(self, event: UnknownEvent, *, weighs: bool = False) -> UnknownEvent:
        """Puts the event on its finding's timeline. One that `weighs` on the claim flags a decided finding."""
        if self.case is None:
            return event
        finding = self.case.finding
        answers = event.step in (Step.ANSWER, Step.RESULT, Step.FILE) and not self.unknown.is_open
        if answers and finding.state == State.WAITING and awaited(self.case) == self.unknown:
            Deciding(finding, self.access, Action.ANSWER).record(f"{event.summary}; it is open again", event.reason)
            return event
        decided = finding.state not in (State.OPEN, State.WAITING, State.RETRACTED)
        after = {"flag": Flag.TEST_RESULT} if weighs and decided and finding.flag in ("", Flag.NEARBY_CHANGED) else {}
        Event.objects.create(
            finding=finding,
            action=Action.TEST if self.unknown.is_test else Action.UNKNOWN,
            by=event.by,
            summary=event.summary,
            reason=event.reason,
            before={name: getattr(finding, name) for name in after},
            after=after,
            data={"unknown": self.unknown.pk},
        )
        if after:
            finding.flag = Flag.TEST_RESULT
            finding.save(update_fields=["flag"])
        return event


@contextmanager
def working(unknown_id: int, *, by: User, needed: MemberRole) -> Iterator[Working]:
    """Locks the unknown and then its finding, which is the order of an import too."""
    with transaction.atomic():
        access, unknown = access_unknown(by, unknown_id, lock=True)
        work = Working(access.require(needed), unknown)
        if unknown.finding_id:
            work.case = Case(access_finding(by, unknown.finding_id, lock=True)[1])
        yield work
