"""The queue, grouped by rule, file or component."""

from typing import NamedTuple

from django.core.exceptions import EmptyResultSet

from findings.db.bulk import run_sql
from findings.models.findings import severity_at
from findings.queue.listing import QueueListing
from verifier.vocabulary import Severity

FIELDS = {"rule": "rule", "file": "path", "component": "component"}
MAX_GROUPED = 10_000  # Only this many findings are grouped, the most urgent first.
MAX_GROUPS = 200


class QueueGroup(NamedTuple):
    value: str
    size: int
    severity: Severity  # Of its most urgent finding, whose title it shows.
    title: str
    tool: str  # Of that finding too.


class QueueGroups(NamedTuple):
    groups: list[QueueGroup]
    capped: bool


def grouped(listing: QueueListing, by: str) -> QueueGroups:
    field, findings = FIELDS[by], listing.most_urgent(MAX_GROUPED).order_by("place", "id")
    try:
        inner, values = findings.values(field, "place", "title", "tool")[:MAX_GROUPED].query.sql_with_params()
    except EmptyResultSet:
        return QueueGroups([], capped=False)
    statement = f"""
        SELECT {field}, count(*), min(place), (array_agg(title ORDER BY place))[1],
            (array_agg(tool ORDER BY place))[1], sum(count(*)) OVER ()
        FROM ({inner}) AS urgent GROUP BY 1 ORDER BY 3, 2 DESC, 1 LIMIT {MAX_GROUPS + 1}
    """
    rows = run_sql(statement, *values)
    groups = [
        QueueGroup(value, size, severity_at(place), title, tool)
        for value, size, place, title, tool, _ in rows[:MAX_GROUPS]
    ]
    return QueueGroups(groups, len(rows) > MAX_GROUPS or bool(rows and rows[0][5] >= MAX_GROUPED))
