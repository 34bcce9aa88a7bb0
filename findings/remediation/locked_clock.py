"""What every person's action on a clock shares: access, the lock, the version check and the trail."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction

from findings.access import ProjectAccess, access_finding
from findings.dates import utc_today
from findings.errors import Refused, StaleVersion
from findings.models.remediation import Clock, ClockStatus
from findings.remediation import clock_rules
from findings.remediation.finding_facts import facts_of, terms_of
from findings.remediation.notifications import ClockNotifier
from findings.remediation.sync_clocks import lock_clocks, sync_clocks
from findings.user_text import clean_user_text
from findings.vocabulary import MemberRole


class LockedClock:
    """A locked clock, and the person who is acting on it."""

    def __init__(self, clock: Clock, access: ProjectAccess) -> None:
        self.clock = clock
        self.access = access
        self.today = utc_today()
        self.terms = terms_of(access.project)
        self.facts = facts_of(access.project, [clock])[clock.pk]

    def require_can_edit_fix(self) -> None:
        if not can_edit_fix(self.access, self.clock):
            self.access.require(MemberRole.REVIEWER)

    def require_status(self, refusal: str, *statuses: ClockStatus) -> None:
        if self.clock.status not in statuses:
            raise Refused(refusal)

    def record(self, kind: clock_rules.ClockEventKind, summary: str, reason: str = "") -> str:
        """Saves the clock as the action left it, and returns `summary`."""
        clock_rules.update_status_and_deadline(self.clock, self.facts, self.terms, self.today)
        self.clock.version += 1
        self.clock.save()
        step = clock_rules.ClockEvent(kind, summary, clean_user_text(reason, self.access.project.pk))
        ClockNotifier(self.access.project).notify([(self.clock, step)], by=self.access.user)
        return summary


def can_edit_fix(access: ProjectAccess, clock: Clock) -> bool:
    """Reviewers plan and record any fix, and a tester those that they own."""
    return access.can_review or (access.can_test and clock.owner_id == access.user.pk)


@contextmanager
def locked_clock(finding_id: int, *, by: User, version: int) -> Iterator[LockedClock]:
    with transaction.atomic():
        access, finding = access_finding(by, finding_id, lock=True)
        project = access.require(MemberRole.TESTER).project
        if not project.remediates:
            raise Refused(f"Remediation is switched off in {project.name}.")
        # So that the action meets the clock as it stands today, not at the last tick.
        sync_clocks(project, [finding.pk])
        clock = lock_clocks(project.clocks.filter(pk=finding.pk).exclude(status=ClockStatus.SET_ASIDE)).first()
        if clock is None:
            raise Refused("This finding has no clock: it gets one when it is promoted.")
        if version != clock.version:
            raise StaleVersion(version)
        yield LockedClock(clock, access)
