"""Which findings are under embargo, for all that sends their words out of the dashboard."""

from datetime import date

from django.db.models import QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from findings.models import Finding
from findings.models.advisories import Disclosure

_UNTIL = Greatest("disclosure__embargo_until", "merged_into__disclosure__embargo_until")


def embargoed_findings() -> QuerySet[Finding]:
    """A merged finding is the same flaw as its head, so the head's embargo holds it too."""
    held = Disclosure.objects.filter(embargo_until__gt=timezone.localdate()).values("finding")
    with_merged = held.union(Finding.objects.filter(merged_into__in=held).values("pk"), all=True)
    return Finding.objects.filter(pk__in=with_merged)


def embargo_of(finding_id: int) -> date | None:
    """The day on which it ends, while the finding is under one."""
    until: date | None = embargoed_findings().filter(pk=finding_id).values_list(_UNTIL, flat=True).first()
    return until
