"""What a run changed: one page of each list, with titles and reasons as they were at that run."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import OuterRef, Subquery
from msgspec.json import decode

from findings.db.bulk import as_json, run_sql
from findings.models import Anchoring, Event, Run
from findings.vocabulary import Action, FindingState, RunChange
from verifier.presence import AbsenceReason
from verifier.recognition.identity import Identity

PAGE_SIZE = 20
REOPENED = "reopened"
LISTS = (REOPENED, RunChange.NEW, RunChange.BACK, RunChange.GONE, RunChange.UNREPORTED)

_REPORTED_REASONS = {
    RunChange.NEW: "It matches no finding that this tool reported before.",
    RunChange.BACK: "It was gone, and this run reports it again.",
}
_PAGES = f"""
    SELECT change, listed.finding_id, discovery.title, anchoring.identity::text, anchoring.line, listed.reason,
        variant.original_id
    FROM findings_sightings
    JOIN (SELECT key, value::int AS start FROM jsonb_each_text(%s::jsonb)) AS page ON key = change,
        unnest(
            findings[start + 1:start + {PAGE_SIZE}],
            anchorings[start + 1:start + {PAGE_SIZE}],
            reasons[start + 1:start + {PAGE_SIZE}]
        ) AS listed (finding_id, anchoring_id, reason)
    JOIN findings_anchoring AS anchoring ON anchoring.id = listed.anchoring_id
    JOIN findings_discovery AS discovery ON discovery.id = anchoring.discovery_id
    LEFT JOIN findings_variant AS variant ON variant.finding_id = listed.finding_id
    WHERE findings_sightings.run_id = %s ORDER BY listed.finding_id
"""


class ChangedFinding(NamedTuple):
    id: int
    title: str
    path: str
    line: int | None
    reason: str


class ChangeList(NamedTuple):
    name: str  # One of `LISTS`.
    total: int
    page: int
    rows: list[ChangedFinding]

    @property
    def pages(self) -> int:
        return _page_count(self.total)


def change_lists(run: Run, pages: Mapping[str, int]) -> list[ChangeList]:
    """The lists that are not empty. `pages` is by list; a page past a list's end gives its last."""
    lists = {
        name: ChangeList(name, total, _within(pages.get(name, 1), total), [])
        for name in LISTS
        if (total := run.changes.get(name))
    }
    starts = {name: (each.page - 1) * PAGE_SIZE for name, each in lists.items()}
    for name, pk, title, identity, line, reason, original in run_sql(_PAGES, as_json(starts), run.pk) if lists else ():
        sentence = AbsenceReason(reason).sentence if reason else "The reason was not kept."
        path = decode(identity, type=Identity).path
        sentence = _REPORTED_REASONS.get(name, sentence)
        if original and name == RunChange.NEW:
            sentence = f"The branch changes #{original}, so no decision on that holds here. Its page shows the change."
        lists[name].rows.append(ChangedFinding(pk, title, path, line, sentence))
    return [each for each in (_reopened(run, pages.get(REOPENED, 1)), *lists.values()) if each.total]


def _reopened(run: Run, page: int) -> ChangeList:
    events = Event.objects.filter(run=run, action=Action.EVIDENCE_CHANGED, after__state=FindingState.OPEN)
    total = events.count()
    page = _within(page, total)
    start = (page - 1) * PAGE_SIZE
    then = Anchoring.objects.filter(finding=OuterRef("finding"), run__lte=run.pk).order_by("-id")
    rows = events.annotate(title=Subquery(then.values("discovery__title")[:1])).order_by("finding")
    listed = [
        ChangedFinding(pk, title, path, None, f"It was {state}. The run {summary}.")
        for pk, title, path, state, summary in rows.values_list(
            "finding", "title", "finding__path", "before__state", "summary"
        )[start : min(start + PAGE_SIZE, total)]
    ]
    return ChangeList(REOPENED, total, page, listed)


def _page_count(total: int) -> int:
    return max(-(-total // PAGE_SIZE), 1)


def _within(page: int, total: int) -> int:
    return min(max(page, 1), _page_count(total))
