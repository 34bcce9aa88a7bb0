"""The queue folded by rule, file or component."""

from typing import NamedTuple

from django.core.exceptions import EmptyResultSet

from findings.db.bulk import fetch
from findings.queue.listing import Listing
from findings.queue.rows import severity_at
from verifier.vocabulary import Severity

FIELDS = {"rule": "rule", "file": "path", "component": "component"}
WEIGHED = 10_000  # The most urgent findings that are folded.
LISTED = 200


class Group(NamedTuple):
    value: str
    size: int
    severity: Severity  # Of its most urgent finding, whose title it shows.
    title: str


class Groups(NamedTuple):
    groups: list[Group]
    capped: bool


def grouped(listing: Listing, by: str) -> Groups:
    field, findings = FIELDS[by], listing.most_urgent(WEIGHED).order_by("place", "id")
    try:
        inner, values = findings.values(field, "place", "title")[:WEIGHED].query.sql_with_params()
    except EmptyResultSet:
        return Groups([], capped=False)
    statement = f"""
        SELECT {field}, count(*), min(place), (array_agg(title ORDER BY place))[1], sum(count(*)) OVER ()
        FROM ({inner}) AS weighed GROUP BY 1 ORDER BY 3, 2 DESC, 1 LIMIT {LISTED + 1}
    """
    rows = fetch(statement, *values)
    groups = [Group(value, size, severity_at(place), title) for value, size, place, title, _ in rows[:LISTED]]
    return Groups(groups, len(rows) > LISTED or bool(rows and rows[0][4] >= WEIGHED))
