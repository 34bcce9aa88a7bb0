"""What every person's action on a clock shares: access, the lock, the version check and the trail."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from findings.access import Access, access_finding
from findings.errors import Refused, Stale
from findings.models.remediation import Clock, ClockStatus
from findings.remediation import clock_rules
from findings.remediation.finding_facts import facts_of, terms_of
from findings.remediation.notifications import Telling
from findings.remediation.sync_clocks import locked, wind_up
from findings.user_text import clean_user_text
from findings.vocabulary import MemberRole


class Tending:
    """A locked clock, and the person who is acting on it."""

    def __init__(self, clock: Clock, access: Access) -> None:
        self.clock = clock
        self.access = access
        self.today = timezone.localdate()
        self.terms = terms_of(access.project)
        self.facts = facts_of(access.project, [clock])[clock.pk]

    def require_a_hand(self) -> None:
        if not has_a_hand(self.access, self.clock):
            self.access.require(MemberRole.REVIEWER)

    def require_status(self, refusal: str, *statuses: ClockStatus) -> None:
        if self.clock.status not in statuses:
            raise Refused(refusal)

    def record(self, happening: clock_rules.Happening, summary: str, reason: str = "") -> str:
        """Saves the clock as the action left it, and returns `summary`."""
        clock_rules.settle(self.clock, self.facts, self.terms, self.today)
        self.clock.version += 1
        self.clock.save()
        step = clock_rules.Step(happening, summary, clean_user_text(reason))
        Telling(self.access.project).tell([(self.clock, step)], by=self.access.user)
        return summary


def has_a_hand(access: Access, clock: Clock) -> bool:
    """Reviewers plan and record any fix, and a tester those that they own."""
    return access.can_review or (access.can_test and clock.owner_id == access.user.pk)


@contextmanager
def tending(finding_id: int, *, by: User, version: int) -> Iterator[Tending]:
    with transaction.atomic():
        access, finding = access_finding(by, finding_id, lock=True)
        project = access.require(MemberRole.TESTER).project
        if not project.remediates:
            raise Refused(f"Remediation is switched off in {project.name}.")
        wind_up(project, [finding.pk])  # So that the action meets the clock as it stands today, not at the last tick.
        clock = locked(project.clocks.filter(pk=finding.pk).exclude(status=ClockStatus.SET_ASIDE)).first()
        if clock is None:
            raise Refused("This finding has no clock: it gets one when it is promoted.")
        if version != clock.version:
            raise Stale(version)
        yield Tending(clock, access)
