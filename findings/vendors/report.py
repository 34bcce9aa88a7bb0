"""A publication as a report to its vendor, and the lock that every step with the vendor takes."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.functional import cached_property

from findings.access import ProjectAccess, access_finding
from findings.errors import Refused
from findings.evidence.case import FindingCase
from findings.ledger.append import NewEvent, append_event
from findings.ledger.changed_work import told_at_the_end
from findings.ledger.event_data import VendorData
from findings.models import Event, Finding
from findings.models.vendors import Vendor
from findings.publishing.exports.entries import ExportEntry, published_entries
from findings.publishing.publication_queries import RETRACTED
from findings.triage.locked_finding import require_head
from findings.vocabulary import Action, MemberRole, VendorStep


class VendorReport(FindingCase):
    def __init__(self, finding: Finding, access: ProjectAccess) -> None:
        super().__init__(finding)
        self.access = access

    @cached_property
    def entry(self) -> ExportEntry:
        """The publication that stands."""
        require_head(self.finding)
        standing = self.finding.publications.filter(~RETRACTED).order_by("-number")[:1]
        if not (entries := published_entries(self.project, standing, public=True)):
            advice = "Publish it first: an embargo keeps it from the public."
            if self.publication_number:
                advice = (
                    f"Publication {self.publication_number} is retracted. What was sent is on the finding's timeline."
                )
            raise Refused(f"Only an approved advisory that stands goes to a vendor. {advice}")
        return entries[0]

    @property
    def number(self) -> int:
        assert self.entry.publication
        return self.entry.publication.number

    @cached_property
    def vendor(self) -> Vendor:
        """Until somebody saves one, it has the advisory's name for the vendor."""
        advisory = self.entry.advisory
        stored = self.project.vendors.filter(component=advisory.component).first()
        return stored or Vendor(project=self.project, component=advisory.component, name=advisory.vendor)

    @property
    def packages(self) -> list[Event]:
        """Those that were prepared of this publication, oldest first."""
        steps = ((event, VendorData.of(event)) for event in self.effective(Action.VENDOR))
        return [event for event, data in steps if data.step is VendorStep.PREPARED and data.publication == self.number]

    def record(self, summary: str, data: VendorData, reason: str = "") -> Event:
        new = NewEvent(
            finding_id=self.finding.pk,
            action=Action.VENDOR,
            by=self.access.user,
            summary=summary,
            reason=reason,
            data=data,
        )
        return append_event(new, self.finding)


def report_of(finding_id: int, by: User, needed: MemberRole, *, lock: bool = False) -> VendorReport:
    access, finding = access_finding(by, finding_id, lock=lock)
    report = VendorReport(finding, access.require(needed))
    assert report.entry
    return report


@contextmanager
def locked_report(finding_id: int, by: User) -> Iterator[VendorReport]:
    with transaction.atomic(), told_at_the_end():
        yield report_of(finding_id, by, MemberRole.REVIEWER, lock=True)
