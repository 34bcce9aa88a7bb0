"""A batch's reports, in groups that seem to be about one flaw."""

from collections import Counter
from typing import NamedTuple

from findings.importing.sightings import sighted
from findings.models import Project, Run
from findings.queue.similar_reports import similar_reports, written_findings
from findings.vocabulary import REPORTED, FindingState
from findings.written.duplicates import kept_apart
from verifier.vocabulary import Grade, Presence
from verifier.written.clustering import clusters_of

_QUOTED = (Grade.ANCHORED, Grade.REPAIRED, Grade.EDITED)


class Cluster(NamedTuple):
    lead: int
    others: list[int]  # Open reports that are not merged, the most like the lead first.
    merged: int  # How many reports are merged into the lead already.

    @property
    def size(self) -> int:
        return 1 + len(self.others) + self.merged


class Clusters(NamedTuple):
    waiting: list[Cluster]  # The largest first.
    alone: int  # Open reports that are like no other.


def clusters_in(project: Project, batch: Run | None = None) -> Clusters:
    """Of the open reports. One that is decided, or that others are merged into, takes part only as a lead."""
    index, own = similar_reports(project), sighted(batch.pk, REPORTED) if batch else None
    rows = written_findings(project.pk).values_list("id", "state", "merged_into", "evidence", "presence", named=True)
    facts = {each.id: each for each in rows if each.id in index.reports}
    merged = Counter(each.merged_into for each in facts.values())
    heads = {pk for pk, each in facts.items() if not each.merged_into}
    undecided = {pk for pk in heads if facts[pk].state == FindingState.OPEN and facts[pk].presence != Presence.GONE}
    undecided &= own if own is not None else heads
    members = {pk for pk in undecided if not merged[pk]}
    likeness = {
        (min(pk, other), max(pk, other)): score
        for pk in undecided
        for other, score in index.in_the_same_files(pk)
        if other in heads
    }
    keys = undecided.union(*likeness)
    leads = sorted(keys - members)
    apart = kept_apart(project.pk) | _pairs_of_leads(leads, likeness)

    def fit(pk: int, others: list[int]) -> float:
        return sum(likeness.get((min(pk, other), max(pk, other)), 0) for other in others)

    waiting, alone = [], 0
    for group in clusters_of(sorted(keys), likeness, apart):
        lead = max(group, key=lambda pk: (pk not in members, facts[pk].evidence in _QUOTED, fit(pk, group), -pk))
        if others := sorted(members.intersection(group) - {lead}, key=lambda pk: (-fit(pk, [lead]), pk)):
            waiting.append(Cluster(lead, others, merged[lead]))
        alone += not others and lead in members
    return Clusters(sorted(waiting, key=lambda each: (-len(each.others), each.lead)), alone)


def _pairs_of_leads(leads: list[int], likeness: dict[tuple[int, int], float]) -> set[tuple[int, int]]:
    """Two findings that people have worked on are merged on their own pages, which show what that would do."""
    worked_on = set(leads)
    near: dict[int, list[int]] = {}
    for pair in likeness:
        for pk, other in (pair, pair[::-1]):
            near.setdefault(pk, []).extend([other] * (other in worked_on))
    return {(one, other) for listed in near.values() for one in listed for other in listed if one < other}
