"""Which findings are under embargo, for all that sends their words out of the dashboard.

An embargo holds a flaw: its finding, those merged into that, and the variants that branches have of them.
"""

from datetime import date

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from findings.models import Finding
from findings.models.advisories import Disclosure
from findings.models.runs import Variant


def embargoed_findings() -> QuerySet[Finding]:
    held = _in_force().values("finding")
    groups = held.union(Finding.objects.filter(merged_into__in=held).values("pk"), all=True)
    return _with_variants(Finding.objects.filter(pk__in=groups))


def embargo_of(finding_id: int) -> date | None:
    """The day on which it ends, while the finding is under one."""
    kin = _with_variants(Finding.objects.filter(pk=finding_id))
    holders = kin.values("pk").union(kin.values("merged_into"), all=True)
    until: date | None = _in_force().filter(finding__in=holders).aggregate(until=Max("embargo_until"))["until"]
    return until


def _in_force() -> QuerySet[Disclosure]:
    return Disclosure.objects.filter(embargo_until__gt=timezone.localdate())


def _with_variants(findings: QuerySet[Finding]) -> QuerySet[Finding]:
    originals = Variant.objects.filter(Q(finding__in=findings) | Q(original__in=findings)).values("original")
    variants = Variant.objects.filter(original__in=originals).values("finding")
    return Finding.objects.filter(pk__in=findings.values("pk").union(originals, variants, all=True))
