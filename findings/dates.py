"""A person's day is `timezone.localdate()`. What must be the same for everybody, such as an embargo, goes by UTC."""

from datetime import UTC, date, datetime, time
from functools import cache
from zoneinfo import available_timezones

from django.utils import timezone


def utc_today() -> date:
    return timezone.localdate(timezone=UTC)


@cache
def time_zones() -> frozenset[str]:
    return frozenset(name for name in available_timezones() if "/" in name or name == "UTC")


def format_day(when: date | None) -> str:
    """As in “3 Feb 2027”, for sentences that are stored, mailed or exported."""
    return f"{when.day} {when:%b %Y}" if when else "no date"


def embargo_end(until: date) -> datetime:
    return datetime.combine(until, time(), UTC)


def format_moment(when: datetime) -> str:
    """As in “3 Feb 2027, 00:00 UTC”, in the zone that it has."""
    return f"{format_day(when)}, {when:%H:%M %Z}"
