"""A written report's likely duplicates. Nothing merges by itself."""

from typing import NamedTuple

from findings.access import ProjectAccess, with_case_relations
from findings.errors import Refused
from findings.evidence.case import FindingCase
from findings.ledger.event_data import SplitData
from findings.ledger.undone import without_undone
from findings.merging.plan import MergePlan
from findings.models import Event, Finding
from findings.queue.rows import QueueRow, rows_of
from findings.queue.similar_reports import SHOWN, similar_reports, written_findings
from findings.triage.workflow import allows
from findings.vocabulary import Action


class LikelyDuplicate(NamedTuple):
    row: QueueRow  # Of the finding where people decide on it.
    like: int  # The report that is alike: that finding, or one that was merged into it.
    reasons: list[str]
    decision: Event | None
    plan: MergePlan | None  # For merging into it. None if the person cannot.


def kept_apart(project_id: int) -> set[tuple[int, int]]:
    """The pairs of reports that a person said are not the same."""
    events = Event.objects.filter(finding__in=written_findings(project_id), action__in=(Action.SPLIT, Action.UNDO))
    splits = (each for each in without_undone(list(events.order_by("id"))) if each.action == Action.SPLIT and each.data)
    return {(each.finding_id, SplitData.of(each).apart) for each in splits}


def likely_duplicates(case: FindingCase, access: ProjectAccess) -> list[LikelyDuplicate]:
    finding, index = case.finding, similar_reports(case.project)
    if finding.pk not in index.reports:
        return []
    near = Finding.objects.filter(pk__in=[each.id for each in index.neighbours(finding.pk)])
    heads = {pk: head or pk for pk, head in near.values_list("id", "merged_into")}
    shunned = {finding.pk, finding.merged_into_id}
    shunned |= {pk for pair in kept_apart(case.project.pk) if finding.pk in pair for pk in pair}
    alike: dict[int, int] = {}
    for other in index.likeliest(finding.pk, len(heads), lambda other: not shunned & {other, heads[other]}):
        alike.setdefault(heads[other], other)
    shown = Finding.objects.filter(pk__in=list(alike)[:SHOWN])
    rows, cases = (
        {row.id: row for row in rows_of(shown, SHOWN)},
        {each.pk: FindingCase(each) for each in with_case_relations(shown)},
    )
    return [
        LikelyDuplicate(
            rows[head], like, index.reasons(finding.pk, like), _decision(cases[head]), _plan(case, cases[head], access)
        )
        for head, like in list(alike.items())[:SHOWN]
    ]


def _decision(case: FindingCase) -> Event | None:
    latest = case.latest(Action.PROMOTE, Action.REJECT, Action.PUBLISH, Action.RETRACT)
    return latest if case.finding.state != "open" else None


def _plan(merged: FindingCase, kept: FindingCase, access: ProjectAccess) -> MergePlan | None:
    try:
        return MergePlan(merged, kept) if allows(Action.MERGE, access.role, merged.finding) else None
    except Refused:
        return None
