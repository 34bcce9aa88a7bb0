"""What passed between a person and the vendor. Proofdesk sends nothing, and none of this changes the publication."""

from datetime import date, timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from findings.dates import format_day, utc_today
from findings.errors import Refused
from findings.ledger.event_data import VendorData
from findings.models import Event
from findings.models.advisories import Disclosure, disclosure_of
from findings.user_text import clean_user_text, require_text
from findings.vendors.report import VendorReport, locked_report
from findings.vendors.stages import FOLLOW_UP_DAYS
from findings.vocabulary import VendorStep
from verifier.text import one_line


def record_sending(
    finding_id: int, *, by: User, digest: str, to: str, on: date, days: int = FOLLOW_UP_DAYS, reason: str = ""
) -> Event:
    """`digest` is that of a prepared archive. It need not be the latest: the record says what was sent."""
    with locked_report(finding_id, by) as report:
        prepared = [each for each in report.packages if VendorData.of(each).digest == digest]
        if not prepared:
            raise Refused("That archive was not prepared from this publication. Prepare one, and send that.")
        _require_past(on, prepared[0].at.date() - timedelta(days=1), "the archive was prepared")
        recipient = one_line(clean_user_text(require_text(to, "Say to whom you sent it."), report.project.pk))
        summary = f"sent the archive {digest} to {recipient} on {format_day(on)}"
        first = min(on, disclosure_of(report.finding).sent_on or on)
        data = VendorData(
            VendorStep.SENT, report.number, digest=digest, to=recipient, on=on, follow_up_on=_after(on, days)
        )
        return _record(report, summary, reason, data, sent_on=first)


def record_reply(
    finding_id: int, *, by: User, step: VendorStep, on: date, days: int = FOLLOW_UP_DAYS, reason: str = ""
) -> Event:
    """`step` is `ACKNOWLEDGED` or `FOLLOWED_UP`. Either starts the wait anew."""
    with locked_report(finding_id, by) as report:
        recorded = disclosure_of(report.finding)
        if not recorded.sent_on:
            raise Refused("Record first that it was sent.")
        _require_past(on, recorded.sent_on, "it was sent")
        data = VendorData(step, report.number, on=on, follow_up_on=_after(on, days))
        if step is VendorStep.FOLLOWED_UP:
            return _record(report, f"followed up with the vendor on {format_day(on)}", reason, data)
        first = min(on, recorded.acknowledged_on or on)
        return _record(report, f"heard from the vendor on {format_day(on)}", reason, data, acknowledged_on=first)


def _after(on: date, days: int) -> date:
    """Tomorrow at the earliest, since the person is dealing with it now."""
    return max(on + timedelta(days=days), utc_today() + timedelta(days=1))


def _require_past(on: date, earliest: date, event: str) -> None:
    if on > timezone.localdate():
        raise Refused(f"{on} has not come yet. Record what has happened.")
    if on < earliest:
        raise Refused(f"{on} is before {event}.")


def _record(report: VendorReport, summary: str, reason: str, data: VendorData, **dates: date) -> Event:
    changed = {**dates, "follow_up_on": data.follow_up_on, "changed_at": timezone.now()}
    Disclosure.objects.update_or_create(finding_id=report.finding.pk, defaults=changed)
    return report.record(f"{summary}; the next follow-up is due on {format_day(data.follow_up_on)}", data, reason)
