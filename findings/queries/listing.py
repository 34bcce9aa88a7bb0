"""One view of the queue: its pages and its tabs' counts, at a cost that does not grow with the ledger.

Each index is in the queue's order only within one project and one state: a lane. So a view of several lanes takes
the first rows of each, and sorts those.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.db.models import BigIntegerField, QuerySet, TextField
from django.db.models.expressions import RawSQL

from findings.bulk import fetch
from findings.models import Finding
from findings.queries.cves import folded
from findings.queries.filters import ABSENCES, ALL, Filter, passing, within
from findings.queries.queue import COUNT_CAP, PAGE, Capped, Cursor, Page, later, page
from findings.vocabulary import State

_LANES = "(SELECT * FROM unnest(%s::int8[]) AS project, unnest(%s::text[]) AS state) AS lane"


class Listing:
    def __init__(self, project_ids: Sequence[int], wanted: Filter) -> None:
        self._project_ids, self._wanted = list(project_ids), wanted
        self._passing = passing(wanted)

    @property
    def folds(self) -> bool:
        """Whether a CVE's findings stand as one row. Not where the filter asks for particular ones."""
        wanted = self._wanted
        particular = wanted.cve or wanted.component or wanted.path or wanted.file or wanted.run or wanted.branch
        return not (particular or wanted.mute or wanted.hidden or wanted.presence or wanted.assignee or "#" in wanted.q)

    def page(self, after: Cursor | None = None) -> Page:
        findings = folded(self._findings) if self.folds else self._findings
        return page(self._first(later(findings, after), PAGE + 1))

    def most_urgent(self, limit: int) -> QuerySet[Finding]:
        """At least that many, if as many match."""
        return self._first(self._findings, limit)

    def counts(self) -> dict[State, Capped]:
        if self._sample is not None:
            found = Counter(state for _, state in self._sample)
            return {state: Capped(found[state], partial=len(self._sample) > COUNT_CAP) for state in State}
        lanes, values = self._in_lanes(self._passing, list(State), COUNT_CAP + 1)
        counted = dict(fetch(f"SELECT lane.state, count(*) FROM {lanes} GROUP BY 1", *values))
        return {state: Capped(counted.get(state, 0)) for state in State}

    @cached_property
    def _sample(self) -> list[tuple[int, str]] | None:
        """For a filter whose index is not in the queue's order: some of its findings, in any state, found once."""
        wanted = self._wanted
        if not (wanted.q or wanted.path or wanted.file or wanted.run or wanted.mute or wanted.presence in ABSENCES):
            return None
        return list(self._passing.filter(within(self._project_ids)).values_list("id", "state")[: COUNT_CAP + 1])

    @cached_property
    def _findings(self) -> QuerySet[Finding]:
        """A sample that holds them all spares the walk through a lane in search of a rare word."""
        if self._sample is None or len(self._sample) > COUNT_CAP:
            return self._passing
        return Finding.objects.filter(id__in=[pk for pk, state in self._sample if state in self._states])

    @property
    def _states(self) -> list[State]:
        return list(State) if self._wanted.state == ALL else [State(self._wanted.state)]

    def _first(self, findings: QuerySet[Finding], limit: int) -> QuerySet[Finding]:
        if self._findings is not self._passing:
            return findings
        if len(self._project_ids) == len(self._states) == 1:
            return findings.filter(project=self._project_ids[0], state=self._states[0])
        lanes, values = self._in_lanes(findings, self._states, limit)
        first = RawSQL(f"SELECT id FROM {lanes} ORDER BY place, id LIMIT %s", [*values, limit])
        return Finding.objects.filter(id__in=first)

    def _in_lanes(self, findings: QuerySet[Finding], states: list[State], limit: int) -> tuple[str, list[Any]]:
        """A FROM clause with each lane's first rows. The order also keeps PostgreSQL from scanning the table."""
        in_lane = findings.filter(
            project=RawSQL("lane.project", (), BigIntegerField()), state=RawSQL("lane.state", (), TextField())
        )
        sql, values = in_lane.order_by("place", "id").values("place", "id")[:limit].query.sql_with_params()
        return f"{_LANES}, LATERAL ({sql}) AS first", [self._project_ids, list(map(str, states)), *values]
