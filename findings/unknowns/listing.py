"""Unknowns by filter, most severe first, paged by key."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from django.db.models import BooleanField, Count, F, Func, Min, Q, QuerySet, TextField
from django.db.models.expressions import RawSQL

from findings.evidence.merged_groups import head_in, of_head
from findings.models import Project, Unknown
from findings.queue.filters import BLANK
from findings.queue.rows import CappedCount, Cursor, capped_counts
from findings.unknowns.runtime_results import load_results
from findings.vocabulary import BoardStage, FindingState, UnknownState
from verifier.vocabulary import Severity, UnknownType

PAGE = 100
MAX_GROUPS = 200
BOARD_COLUMN_SIZE = 30
_MAX_PER_RUN = 10
CLOSED = "closed"
GROUPINGS = {"asks": "File that they ask for", "component": "Component", "consumer": "Next consumer"}
# Nobody needs to work on an unknown of a rejected finding. It comes back with the finding.
DISMISSED_STATES = (FindingState.REJECTED, FindingState.RETRACTED)
_NEEDS_WORK = Q(state=UnknownState.OPEN) & ~head_in(DISMISSED_STATES, "finding__")
_STAGES = {
    BoardStage.UNASSIGNED: _NEEDS_WORK & Q(assignee=None, probes_digest=""),
    BoardStage.ASSIGNED: _NEEDS_WORK & Q(assignee__isnull=False, probes_digest=""),
    BoardStage.PROBES_FROZEN: _NEEDS_WORK & ~Q(probes_digest=""),
    BoardStage.DONE: Q(state=UnknownState.ANSWERED),
}


@dataclass(frozen=True)
class UnknownFilter:
    """An empty value does not filter."""

    type: str = ""  # Or `CLOSED`.
    stage: str = ""  # Of tests; it replaces `type`.
    q: str = ""
    severity: str = ""
    assignee: str = ""
    consumer: str = ""
    component: str = ""
    asks: str = ""


class UnknownGroup(NamedTuple):
    name: str
    size: int
    place: int

    @property
    def severity(self) -> Severity | None:
        """That of its most severe unknown."""
        return Severity.of_rank(Severity.CRITICAL.rank - self.place) if self.place < len(Severity) else None


def matching(project: Project, wanted: UnknownFilter) -> QuerySet[Unknown]:
    stated = {name: value for name in ("severity", "consumer", "component") if (value := getattr(wanted, name))}
    exact = {name: "" if value == BLANK else value for name, value in stated.items()}
    unknowns = Unknown.objects.filter(project=project, **exact)
    if wanted.stage:
        unknowns = unknowns.filter(_STAGES[BoardStage(wanted.stage)], type=UnknownType.NEEDS_RUNTIME_TEST)
    elif wanted.type == CLOSED:
        unknowns = unknowns.filter(~Q(state=UnknownState.OPEN) | head_in(DISMISSED_STATES, "finding__"))
    else:
        unknowns = unknowns.filter(_NEEDS_WORK, Q(type=wanted.type) if wanted.type else Q())
    if wanted.assignee:
        unknowns = unknowns.filter(
            Q(assignee=None) if wanted.assignee == BLANK else Q(assignee__username=wanted.assignee)
        )
    if wanted.asks:
        unknowns = unknowns.filter(hints__contains=[wanted.asks])
    for word in wanted.q.split():
        unknowns = unknowns.filter(Q(assertion__icontains=word) | Q(path__icontains=word))
    return unknowns


def page(unknowns: QuerySet[Unknown], after: Cursor | None, size: int) -> tuple[list[Unknown], Cursor | None]:
    if after:
        later = RawSQL("(findings_unknown.place, findings_unknown.id) > (%s, %s)", tuple(after), BooleanField())
        unknowns = unknowns.filter(later)
    rows = _rows(unknowns, size + 1, "place", "id")
    load_results(rows)
    return rows[:size], Cursor(rows[size - 1].place, rows[size - 1].pk) if len(rows) > size else None


def tab_counts(project: Project, wanted: UnknownFilter) -> dict[str, CappedCount]:
    tabs = ["", *UnknownType, CLOSED]
    counts = capped_counts([matching(project, replace(wanted, type=tab, stage="")) for tab in tabs])
    return dict(zip(tabs, counts, strict=True))


def groups(unknowns: QuerySet[Unknown], by: str) -> list[UnknownGroup]:
    """The most severe first, then the largest. One more than `MAX_GROUPS` says that there are more."""
    value = Func(F("hints"), function="unnest", output_field=TextField()) if by == "asks" else F(by)
    counted = unknowns.annotate(value=value).values("value").annotate(size=Count("id"), first=Min("place"))
    return [
        UnknownGroup(*row)
        for row in counted.order_by("first", "-size", "value").values_list("value", "size", "first")[: MAX_GROUPS + 1]
    ]


def board(project: Project, wanted: UnknownFilter) -> list[tuple[BoardStage, CappedCount, list[Unknown]]]:
    """The most severe of each stage, and the latest that are done."""
    staged = {stage: matching(project, replace(wanted, stage=stage)) for stage in BoardStage}
    columns = [
        _rows(tests, BOARD_COLUMN_SIZE, *(["-tested_at"] if stage is BoardStage.DONE else ["place", "due", "id"]))
        for stage, tests in staged.items()
    ]
    load_results([test for column in columns for test in column])
    return list(zip(BoardStage, capped_counts(list(staged.values())), columns, strict=True))


def unknowns_without_finding(run: int) -> list[Unknown]:
    """The first open ones of the run with this id that belong to no finding."""
    return list(Unknown.objects.filter(run=run, finding=None, state=UnknownState.OPEN).order_by("id")[:_MAX_PER_RUN])


def _rows(unknowns: QuerySet[Unknown], limit: int, *order: str) -> list[Unknown]:
    of_finding = {"finding_state": of_head("state", "finding__"), "finding_title": of_head("title", "finding__")}
    return list(unknowns.select_related("assignee").annotate(**of_finding).order_by(*order)[:limit])
