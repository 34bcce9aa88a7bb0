"""What becomes of the unknowns that a run raised, reworded, reopened or closed."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q

from findings.importing.overwritten import UNKNOWN_COLUMNS, UnknownValues
from findings.importing.setting_aside.answers import earlier_answers
from findings.ledger.append import append_unknown_events
from findings.ledger.close_unknowns import close_unknowns
from findings.ledger.unknown_proofs import RestoredAnswer, RunSetAside
from findings.models import Run, Unknown
from findings.models.unknowns import UnknownEvent
from findings.vocabulary import UnknownAction, UnknownState


@dataclass
class RestoredUnknowns:
    changed: list[Unknown] = field(default_factory=list)  # With their new values, not yet saved.
    reopened: list[Unknown] = field(default_factory=list)
    closing: dict[str, list[Unknown]] = field(default_factory=lambda: defaultdict(list))  # By their answer.
    answered: dict[str, list[Unknown]] = field(default_factory=lambda: defaultdict(list))  # Likewise.

    @property
    def closed(self) -> list[Unknown]:
        return [each for listed in (*self.closing.values(), *self.answered.values()) for each in listed]

    def write(self, run: Run, by: User, reason: str) -> None:
        Unknown.objects.bulk_update(self.changed, [*UNKNOWN_COLUMNS, "assignee", "due"], batch_size=500)
        for answer, unknowns in self.closing.items():
            close_unknowns(unknowns, RunSetAside(run, by, reason, answer))
        for answer, unknowns in self.answered.items():
            close_unknowns(unknowns, RestoredAnswer(run, by, reason, answer))
        summary = f"set run {run.pk} aside, which opens it again"
        append_unknown_events(
            UnknownEvent(
                unknown=each, step=UnknownAction.UNDO, by=by, summary=summary, reason=reason, assertion=each.assertion
            )
            for each in self.reopened
        )


def restored_unknowns(
    run: Run, earlier: dict[int, UnknownValues | None], leaving: Collection[int], *, lock: bool
) -> RestoredUnknowns:
    """One that a person has worked on since keeps its words, and is never closed."""
    # A rerun closes other tools' unknowns too. Each such answer names its run.
    closed_by_run = Q(state=UnknownState.SUPERSEDED, answer__startswith=f"Run {run.pk} ")
    unknowns = Unknown.objects.filter(project=run.project_id).order_by("id")
    reopened_by_run = Q(outdated=True) & Exists(UnknownEvent.objects.filter(unknown=OuterRef("pk"), run=run))
    of_leaving = Q(finding__in=leaving, run=run, raised_by=None)
    unknowns = unknowns.filter(Q(pk__in=earlier) | closed_by_run | reopened_by_run | of_leaving)
    work = UnknownEvent.objects.filter(unknown=OuterRef("pk"), by__isnull=False, at__gte=run.created_at)
    unknowns = unknowns.annotate(closed_by_run=closed_by_run, worked_on=Exists(work.exclude(step=UnknownAction.UNDO)))
    restored = RestoredUnknowns()
    rows = list(unknowns.select_for_update(no_key=True) if lock else unknowns)
    answers = earlier_answers(run, [each for each in rows if each.outdated and not each.worked_on])
    for unknown in rows:
        was_open, values = unknown.is_open, earlier.get(unknown.pk)
        if unknown.closed_by_run:
            unknown.state, unknown.answer = UnknownState.OPEN, ""
        if not unknown.worked_on and unknown.state != UnknownState.ANSWERED:
            vars(unknown).update(values or {})
            raised_by_run = not values and unknown.run_id == run.pk
            if answer := answers.get(unknown.pk):
                unknown.assignee_id, unknown.due = answer.held.assignee, answer.held.due_on
                restored.answered[answer.text].append(unknown)
            elif was_open and not unknown.outdated and (raised_by_run or not unknown.is_open):
                restored.closing["The run that raised it was set aside." if raised_by_run else unknown.answer].append(
                    unknown
                )
                unknown.state, unknown.answer = UnknownState.OPEN, ""  # Until the proof closes it.
        restored.changed.append(unknown)
        if unknown.is_open and not was_open:
            restored.reopened.append(unknown)
    return restored
