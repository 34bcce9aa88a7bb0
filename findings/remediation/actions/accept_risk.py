from datetime import date, timedelta

from django.contrib.auth.models import User

from findings.dates import format_day
from findings.errors import Refused
from findings.remediation.clock_rules import ClockEventKind, next_cycle
from findings.remediation.locked_clock import locked_clock
from findings.remediation.sync_clocks import ACTIVE_STATUSES
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import MemberRole

MAX_ACCEPTANCE = timedelta(days=366)


def accept_risk(finding_id: int, *, by: User, version: int, until: date, reason: str) -> str:
    """Pauses the clock through `until`, and changes no state. Accepting again moves the expiry."""
    with locked_clock(finding_id, by=by, version=version) as locked:
        locked.access.require(MemberRole.APPROVER)
        locked.require_status("Its clock has stopped, so there is no risk to accept.", *ACTIVE_STATUSES)
        require_text(reason, "Accepting a risk needs a reason.")
        if not locked.today <= until <= locked.today + MAX_ACCEPTANCE:
            raise Refused(
                f"The expiry must be from today to {format_day(locked.today + MAX_ACCEPTANCE)}. It can be renewed. "
                f"Clocks count days in UTC, where today is {format_day(locked.today)}."
            )
        clock = locked.clock
        if clock.accepted_until:
            next_cycle(clock)
        clock.accepted_on, clock.accepted_until = clock.accepted_on or locked.today, until
        clock.accepted_by, clock.accepted_because = by, clean_user_text(reason, locked.access.project.pk)
        return locked.record(ClockEventKind.ACCEPTED, f"accepted the risk until {format_day(until)}", reason)
