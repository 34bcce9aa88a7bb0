"""What is due, late and accepted."""

from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Case, Count, F, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce, NullIf

from findings.models.remediation import Clock, ClockStatus
from verifier.vocabulary import Severity, Word

AGES = {"Up to 7 days": 7, "8 to 30 days": 30, "31 to 90 days": 90, "91 to 180 days": 180, "Over 180 days": None}


class Shelf(Word):
    LATE = "late"
    DUE = "due"
    ACCEPTED = "accepted"
    FIXED = "fixed"


class Overview(NamedTuple):
    shelves: Counter[Shelf]
    ages: Counter[tuple[str, Severity]]  # Of those that are not fixed.


def with_severity(clocks: QuerySet[Clock]) -> QuerySet[Clock]:
    decided = NullIf("finding__decided_severity", Value(""), output_field=Clock._meta.get_field("status"))
    return clocks.annotate(severity=Coalesce(decided, "finding__claimed_severity"))


def on_shelf(clocks: QuerySet[Clock], shelf: Shelf, today: date) -> QuerySet[Clock]:
    """The most pressing first."""
    order = {Shelf.ACCEPTED: "accepted_until", Shelf.FIXED: "-stopped_at"}.get(shelf, "due_on")
    listed = clocks.filter(_conditions(today)[shelf]).select_related("finding", "owner", "accepted_by", "fixed_by")
    return listed.defer("finding__search").order_by(order, "pk")


def overview(clocks: QuerySet[Clock], today: date) -> Overview:
    """In one query. `clocks` comes from `with_severity`."""
    shelf = Case(*(When(condition, then=Value(name.value)) for name, condition in _conditions(today).items()))
    *bounded, oldest = AGES
    within = (When(opened_on__gte=today - timedelta(AGES[name] or 0), then=Value(name)) for name in bounded)
    grouped = clocks.exclude(status=ClockStatus.SET_ASIDE).annotate(
        shelf=shelf, age=Case(*within, default=Value(oldest)), band=F("severity")
    )
    found = Overview(Counter(), Counter())
    for name, age, severity, number in grouped.values_list("shelf", "age", "band").annotate(number=Count("pk")):
        found.shelves[Shelf(name)] += number
        if name != Shelf.FIXED:
            found.ages[age, Severity(severity)] += number
    return found


def _conditions(today: date) -> dict[Shelf, Q]:
    running = Q(status=ClockStatus.RUNNING)
    return {
        Shelf.LATE: running & Q(due_on__lt=today),
        Shelf.DUE: running & (Q(due_on__gte=today) | Q(due_on=None)),
        Shelf.ACCEPTED: Q(status=ClockStatus.ACCEPTED),
        Shelf.FIXED: Q(status__in=[ClockStatus.FIXED, ClockStatus.GONE]),
    }
