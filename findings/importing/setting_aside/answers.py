"""Which of the answers that a run outdated count again without it."""

from collections.abc import Sequence
from typing import NamedTuple

from findings.importing.later_trees import follows
from findings.ledger.answer_data import AnswerData, OutdatedAnswerData
from findings.models import Run, Unknown
from findings.models.unknowns import UnknownEvent
from findings.source.pinned_tree import PinnedTree
from findings.vocabulary import UnknownAction


class EarlierAnswer(NamedTuple):
    text: str
    held: OutdatedAnswerData


def earlier_answers(run: Run, outdated: Sequence[Unknown]) -> dict[int, EarlierAnswer]:
    """By the unknown's id. One stays open if another tool's later run shows a change too."""
    if not outdated:
        return {}
    reopenings = UnknownEvent.objects.filter(unknown__in=outdated, step=UnknownAction.REOPEN)
    latest = reopenings.order_by("unknown_id", "-id").distinct("unknown_id")
    held = {each.unknown_id: OutdatedAnswerData.of(each) for each in latest if each.run_id == run.pk}
    answers = list(UnknownEvent.objects.filter(pk__in=[each.answer for each in held.values()]))
    pinning = Run.with_set_aside.filter(pk__in=[AnswerData.of(each).run for each in answers])
    trees = {each.pk: PinnedTree(each) for each in pinning.select_related("source")}
    since = Run.objects.filter(project=run.project_id, scope=run.scope, pk__gt=run.pk, sets_presence=True)
    newest = since.filter(source__isnull=False).select_related("source").order_by("tool", "-id").distinct("tool")
    others = list(map(PinnedTree, newest))
    later = {pk: [other for other in others if follows(other, tree)] for pk, tree in trees.items()}

    def holds(rests_on: AnswerData) -> bool:
        newer = later[rests_on.run or 0]
        if any(tree.find(path) for tree in newer for path in rests_on.missing):
            return False
        return all(tree.hashes.get(file.path) == file.sha256 for tree in newer for file in rests_on.files)

    return {
        each.unknown_id: EarlierAnswer(each.reason, held[each.unknown_id])
        for each in answers
        if holds(AnswerData.of(each))
    }
