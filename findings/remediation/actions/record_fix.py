from django.contrib.auth.models import User
from django.utils import timezone

from findings.remediation.clock_rules import ClockEventKind, end_pause
from findings.remediation.fixed_versions import require_version
from findings.remediation.locked_clock import locked_clock
from findings.remediation.sync_clocks import ACTIVE_STATUSES
from findings.user_text import clean_user_text, require_text


def record_fix(
    finding_id: int, *, by: User, version: int, fix: str, fix_version: str = "", unseen: bool = False
) -> str:
    """A later scan that still reports the finding reopens the clock, unless the fix is `unseen` by that scanner."""
    with locked_clock(finding_id, by=by, version=version) as locked:
        locked.require_can_edit_fix()
        locked.require_status("Its clock has already stopped.", *ACTIVE_STATUSES)
        clock = locked.clock
        clock.fix, clock.fix_version = (
            clean_user_text(require_text(fix, "Say what the fix was."), locked.access.project.pk),
            clean_user_text(fix_version, locked.access.project.pk),
        )
        require_version(clock.finding, clock.fix_version)
        end_pause(clock, locked.today)
        clock.stopped_at, clock.fixed_by, clock.fixed_unseen = timezone.now(), by, unseen
        summary = "recorded the fix" + (f", version {clock.fix_version}" if clock.fix_version else "")
        return locked.record(ClockEventKind.FIXED, summary + (", which scans cannot see" if unseen else ""), fix)
