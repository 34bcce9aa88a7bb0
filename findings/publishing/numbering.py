"""A publication's number is never given twice, even after a restore."""

from findings.models import Project
from findings.models.restores import ReservedNumbers


def last_number(project: Project) -> int:
    reserved = ReservedNumbers.objects.filter(slug=project.slug.lower()).values_list("last", flat=True)
    return project.publications.values_list("number", flat=True).union(reserved).order_by("-number").first() or 0


def reserve_numbers(slug: str, last: int) -> None:
    """No new publication under this name gets a number up to `last`."""
    ReservedNumbers.objects.get_or_create(slug=slug.lower(), defaults={"last": last})
    ReservedNumbers.objects.filter(slug=slug.lower(), last__lt=last).update(last=last)
