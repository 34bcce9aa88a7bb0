"""For pairs of duplicates: which finding of each to keep, and what the merge would do. A person confirms each."""

from collections.abc import Sequence
from typing import NamedTuple

from findings.access import with_case_relations
from findings.errors import Refused
from findings.evidence.case import FindingCase
from findings.merging.plan import MergePlan
from findings.models import Finding
from findings.queue.duplicates import DuplicatePair
from findings.triage.locked_finding import require_allowed
from findings.vocabulary import Action, FindingState

# The one that people have taken furthest is kept, so that their decision stands.
_KEPT_FIRST = [
    FindingState.PUBLISHED,
    FindingState.DISPUTED,
    FindingState.RETRACTED,
    FindingState.PROMOTED,
    FindingState.REJECTED,
    FindingState.WAITING,
    FindingState.OPEN,
]


class SuggestedMerge(NamedTuple):
    kept: Finding
    merged: Finding
    plan: MergePlan | None
    refusal: str  # Why there is no plan.
    is_plain: bool  # It overturns no decision, and neither finding is in another of these pairs.


def suggested_merges(pairs: Sequence[DuplicatePair]) -> list[SuggestedMerge]:
    ids = [pk for pair in pairs for pk in (pair.first, pair.second)]
    findings = with_case_relations(Finding.objects.all()).in_bulk(ids)
    heads = set(Finding.objects.filter(merged_into__in=ids).values_list("merged_into", flat=True))

    def precedence(finding: Finding) -> tuple[int, bool, bool, int]:
        state = _KEPT_FIRST.index(FindingState(finding.state))
        return state, finding.pk not in heads, not finding.decided_severity, finding.pk

    suggestions = []
    for pair in pairs:
        kept, merged = sorted((findings[pair.first], findings[pair.second]), key=precedence)
        try:
            require_allowed(Action.MERGE, merged)
            plan = MergePlan(FindingCase(merged), FindingCase(kept))
        except Refused as refusal:
            suggestions.append(SuggestedMerge(kept, merged, None, str(refusal), is_plain=False))
        else:
            undecided = merged.state == FindingState.OPEN and not merged.decided_severity
            is_plain = undecided and ids.count(kept.pk) == ids.count(merged.pk) == 1
            suggestions.append(SuggestedMerge(kept, merged, plan, "", is_plain))
    return suggestions
