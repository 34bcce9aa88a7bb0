from django.contrib.auth.models import User

from findings.db.bulk import digest_of
from findings.db.locks import LockKind, lock_until_commit
from findings.errors import ChangedMeanwhile, Refused
from findings.ledger.event_data import VendorData
from findings.models import Event
from findings.user_text import clean_user_text
from findings.vendors.report import VendorReport, locked_report
from findings.vocabulary import VendorStep
from verifier.text import one_line


def vendor_shown(report: VendorReport) -> dict[str, object]:
    """What the form shows, in the order of its fields. A revision can change the component."""
    return {name: getattr(report.vendor, name) for name in ("component", "name", "contact")}


def set_vendor(finding_id: int, *, by: User, seen: str, name: str, contact: str) -> Event:
    """For every publication of this one's component."""
    with locked_report(finding_id, by) as report:
        lock_until_commit(LockKind.NUMBERING, report.project.pk)
        if seen != digest_of(list(vendor_shown(report).values())):
            raise ChangedMeanwhile
        vendor, given = report.vendor, [one_line(clean_user_text(each, report.project.pk)) for each in (name, contact)]
        if given == [vendor.name, vendor.contact]:
            raise Refused("Nothing was changed.")
        vendor.name, vendor.contact = given
        vendor.save()
        summary = f"set the vendor to {vendor.name or 'nobody'}, with {vendor.contact or 'no contact'}"
        return report.record(summary, VendorData(VendorStep.NAMED, report.number))
