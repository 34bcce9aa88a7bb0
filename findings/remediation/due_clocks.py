"""What is due, late and accepted."""

from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Case, Count, F, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Coalesce, NullIf

from findings.models.findings import SEVERITY_COLUMNS
from findings.models.remediation import Clock, ClockStatus
from verifier.vocabulary import LabelledEnum, Severity

AGES = {"Up to 7 days": 7, "8 to 30 days": 30, "31 to 90 days": 90, "91 to 180 days": 180, "Over 180 days": None}


class DueStatus(LabelledEnum):
    LATE = "late"
    DUE = "due"
    ACCEPTED = "accepted"
    FIXED = "fixed"


class ClockCounts(NamedTuple):
    by_due_status: Counter[DueStatus]
    ages: Counter[tuple[str, Severity]]  # Of those that are not fixed.


def with_severity(clocks: QuerySet[Clock]) -> QuerySet[Clock]:
    ratings = (NullIf(f"finding__{each}", Value(""), output_field=TextField()) for each in SEVERITY_COLUMNS)
    return clocks.annotate(severity=Coalesce(*ratings))


def with_due_status(clocks: QuerySet[Clock], due_status: DueStatus, today: date) -> QuerySet[Clock]:
    """The most pressing first."""
    order = {DueStatus.ACCEPTED: "accepted_until", DueStatus.FIXED: "-stopped_at"}.get(due_status, "due_on")
    listed = clocks.filter(_conditions(today)[due_status]).select_related("finding", "owner", "accepted_by", "fixed_by")
    return listed.defer("finding__search").order_by(order, "pk")


def overview(clocks: QuerySet[Clock], today: date) -> ClockCounts:
    """In one query. `clocks` comes from `with_severity`."""
    due_status = Case(*(When(condition, then=Value(name.value)) for name, condition in _conditions(today).items()))
    *bounded, oldest = AGES
    within = (When(opened_on__gte=today - timedelta(AGES[name] or 0), then=Value(name)) for name in bounded)
    grouped = clocks.exclude(status=ClockStatus.SET_ASIDE).annotate(
        due_status=due_status, age=Case(*within, default=Value(oldest)), band=F("severity")
    )
    found = ClockCounts(Counter(), Counter())
    for name, age, severity, number in grouped.values_list("due_status", "age", "band").annotate(number=Count("pk")):
        found.by_due_status[DueStatus(name)] += number
        if name != DueStatus.FIXED:
            found.ages[age, Severity(severity)] += number
    return found


def _conditions(today: date) -> dict[DueStatus, Q]:
    running = Q(status=ClockStatus.RUNNING)
    return {
        DueStatus.LATE: running & Q(due_on__lt=today),
        DueStatus.DUE: running & (Q(due_on__gte=today) | Q(due_on=None)),
        DueStatus.ACCEPTED: Q(status=ClockStatus.ACCEPTED),
        DueStatus.FIXED: Q(status__in=[ClockStatus.FIXED, ClockStatus.GONE]),
    }
