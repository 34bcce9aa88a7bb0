"""The vendor, the contact and the stage of each row in the list of publications."""

from collections.abc import Iterator, Sequence

from findings.models import Project
from findings.models.vendors import Vendor
from findings.vendors.stages import stages_of
from findings.vocabulary import VendorStage
from reviewapp.pages.publishing.presenters.listing import PublicationRow


def with_vendors(
    project: Project, rows: Sequence[PublicationRow]
) -> Iterator[tuple[PublicationRow, Vendor, VendorStage | None]]:
    vendors = {each.component: each for each in project.vendors.filter(component__in=[row.component for row in rows])}
    stages = stages_of(project.publications.filter(number__in=[row.number for row in rows]))
    for row in rows:
        yield row, vendors.get(row.component) or Vendor(name=row.named_vendor), stages.get(row.number)
