from django.contrib.auth.models import User

from findings.models.remediation import ClockStatus
from findings.remediation.clock_rules import ClockEventKind, resume
from findings.remediation.locked_clock import locked_clock
from findings.remediation.sync_clocks import take_back_fix
from findings.user_text import require_text
from findings.vocabulary import MemberRole


def restart_clock(finding_id: int, *, by: User, version: int, reason: str) -> str:
    """Ends an acceptance early, or takes back a fix. The clock goes on from where it stood."""
    with locked_clock(finding_id, by=by, version=version) as locked:
        accepted = locked.clock.status == ClockStatus.ACCEPTED
        if accepted:
            locked.access.require(MemberRole.APPROVER)
        locked.require_can_edit_fix()
        locked.require_status("Its clock is running.", ClockStatus.ACCEPTED, ClockStatus.FIXED, ClockStatus.GONE)
        require_text(reason, "Starting a clock again needs a reason.")
        resume(locked.clock, locked.today)
        summary = locked.record(
            ClockEventKind.RESUMED, "ended the acceptance" if accepted else "started its clock again", reason
        )
        take_back_fix(locked.clock.finding, by)
        return summary
