from datetime import date

from django.contrib.auth.models import User
from django.utils import timezone

from findings.publishing.actions.disclose import record_disclosure
from findings.publishing.editable_disclosure import EditableDisclosure
from findings.publishing.public_content import describe_changes
from findings.publishing.version_ranges import require_fix_after_flaw, require_fixed_versions
from findings.remediation.clock_rules import ClockEventKind, end_pause
from findings.remediation.fixed_versions import require_version
from findings.remediation.locked_clock import locked_clock
from findings.remediation.sync_clocks import ACTIVE_STATUSES
from findings.user_text import clean_user_text, require_text


def record_fix(
    finding_id: int, *, by: User, version: int, fix: str, fix_version: str = "", unseen: bool = False
) -> str:
    """A later scan that still reports the finding reopens the clock, unless the fix is `unseen` by that scanner.

    The day and the version go into the finding's disclosure. A publication gets them only by an approver's amendment.
    """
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
        summary = locked.record(ClockEventKind.FIXED, summary + (", which scans cannot see" if unseen else ""), fix)
        fixed: dict[str, date | str | None] = {"fixed_on": locked.today}
        if any(map(str.isdigit, clock.fix_version)):
            require_fixed_versions(clock.fix_version)
            require_fix_after_flaw(EditableDisclosure(clock.finding).wording(), clock.fix_version)
            fixed["fixed_in"] = clock.fix_version
        record_disclosure(clock.finding, by, f"recorded the disclosure: {describe_changes(fixed)}", fixed)
        return summary
