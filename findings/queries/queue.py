"""The queue: findings by filter, most urgent first, paged by key so that every page costs the same."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django.db.models import BooleanField, F, Func, Q, QuerySet
from django.db.models.expressions import RawSQL

from findings.bulk import fetch
from findings.models import Finding, Sightings
from findings.models.findings import PLACES_PER_SEVERITY, first_place
from findings.vocabulary import State
from verifier.vocabulary import Presence, Severity

PAGE = 50
COUNT_CAP = 1000
ALL = "all"
NONE = "none"


@dataclass(frozen=True)
class Filter:
    """An empty value does not filter."""

    state: str = State.OPEN
    q: str = ""
    severity: str = ""
    verdict: str = ""
    evidence: str = ""
    tool: str = ""
    rule: str = ""
    component: str = ""
    path: str = ""
    assignee: str = ""
    presence: str = ""
    run: int | None = None
    change: str = ""
    hidden: bool = False  # Also what is gone, suppressed, merged or only on a branch.


class Cursor(NamedTuple):
    place: int
    id: int

    def __str__(self) -> str:
        return f"{self.place}-{self.id}"


class Row(NamedTuple):
    id: int
    version: int
    state: str
    title: str
    path: str
    tool: str
    rule: str
    evidence: str
    verdict: str
    presence: str
    suppressed: bool
    flag: str
    place: int
    project_id: int
    line: int | None
    assigned_to: str | None

    @property
    def severity(self) -> Severity:
        return severity_at(self.place)


class Page(NamedTuple):
    rows: list[Row]
    next: Cursor | None


class Capped(NamedTuple):
    """A count that stops at the cap, and says so."""

    number: int

    def __str__(self) -> str:
        return f"{COUNT_CAP:,}+" if self.number > COUNT_CAP else f"{self.number:,}"

    def __bool__(self) -> bool:
        return self.number > 0


def severity_at(place: int) -> Severity:
    return Severity.of_rank(Severity.CRITICAL.rank - place // PLACES_PER_SEVERITY)


def matching(project_ids: Sequence[int], wanted: Filter) -> QuerySet[Finding]:
    within = Q(project=project_ids[0]) if len(project_ids) == 1 else Q(project__in=project_ids)
    exact = {name: getattr(wanted, name) for name in ("evidence", "tool", "rule", "component", "presence")}
    findings = Finding.objects.filter(within, **{name: value for name, value in exact.items() if value})
    if wanted.state != ALL:
        findings = findings.filter(state=wanted.state)
    if wanted.severity:
        start = first_place(Severity(wanted.severity))
        findings = findings.filter(place__gte=start, place__lt=start + PLACES_PER_SEVERITY)
    if wanted.verdict:
        findings = findings.filter(verdict="" if wanted.verdict == NONE else wanted.verdict)
    if wanted.path:
        findings = findings.filter(path__startswith=wanted.path)
    if wanted.assignee:
        findings = findings.filter(
            Q(assignee=None) if wanted.assignee == NONE else Q(assignee__username=wanted.assignee)
        )
    if wanted.run:
        findings = findings.filter(id__in=_sighted(wanted.run, wanted.change))
    elif not wanted.hidden:
        findings = findings.filter(suppressed=False, branch="", merged_into=None)
        findings = findings if wanted.presence else findings.exclude(presence=Presence.GONE)
    for word in wanted.q.split():
        findings = findings.filter(_by_number(word) | Q(search__icontains=word))
    return findings


def _by_number(word: str) -> Q:
    return Q(pk=int(word[1:])) if word[0] == "#" and word[1:].isdecimal() and len(word) < 18 else Q()


def _sighted(run_id: int, change: str) -> QuerySet[Sightings, Any]:
    lists = Sightings.objects.filter(run=run_id, change__in=[change] if change else ["new", "known", "back"])
    return lists.annotate(finding=Func(F("findings"), function="unnest")).values("finding")


def rows_of(findings: QuerySet[Finding], limit: int) -> list[Row]:
    columns = (*Row._fields[:-2], "track__anchoring__line", "assignee__username")
    return [Row(*values) for values in findings.order_by("place", "id").values_list(*columns)[:limit]]


def page(findings: QuerySet[Finding], after: Cursor | None = None) -> Page:
    if after:
        # A row comparison is one index condition; the same test written with OR is a hundred times slower.
        later = RawSQL("(findings_finding.place, findings_finding.id) > (%s, %s)", tuple(after), BooleanField())
        findings = findings.filter(later)
    rows = rows_of(findings, PAGE + 1)
    return Page(rows[:PAGE], Cursor(rows[PAGE - 1].place, rows[PAGE - 1].id) if len(rows) > PAGE else None)


def capped_counts(queries: Sequence[QuerySet[Any]]) -> list[Capped]:
    """All in one query."""
    if not queries:
        return []
    compiled = [query.order_by().values("pk")[: COUNT_CAP + 1].query.sql_with_params() for query in queries]
    statement = "SELECT ARRAY[" + ", ".join(f"(SELECT count(*) FROM ({sql}) AS capped)" for sql, _ in compiled) + "]"
    return [Capped(number) for number in fetch(statement, *(value for _, values in compiled for value in values))[0][0]]


def tab_counts(project_ids: Sequence[int], wanted: Filter) -> dict[State, Capped]:
    every = matching(project_ids, replace(wanted, state=ALL))
    return dict(zip(State, capped_counts([every.filter(state=state) for state in State]), strict=True))
