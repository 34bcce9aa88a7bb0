"""Reopens each answer that rests on a file which a run's source shows changed, deleted or new."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import F, Q, QuerySet
from msgspec import to_builtins

from findings.access import project_members
from findings.evidence.merged_groups import of_head
from findings.importing.later_trees import follows
from findings.ledger.answer_data import AnswerData, OutdatedAnswerData
from findings.ledger.append import NewEvent, append_events, append_unknown_events
from findings.ledger.event_data import UnknownNoteData
from findings.models import Finding, PendingFacets, Run, Unknown
from findings.models.events import FindingFields
from findings.models.unknowns import UnknownEvent
from findings.source.pinned_tree import PinnedTree
from findings.triage.flags import takes_a_flag
from findings.vocabulary import Action, AttentionFlag, MemberRole, UnknownAction, UnknownState
from verifier.sources import Source

_NAMED_FILES = 5
# The answer to a branch's own question is about that branch's code, until the main branch has the question too.
_ON_MAIN = Q(unknown__run__branch="") | Q(unknown__finding__branch="") | Q(unknown__run=None, unknown__finding=None)


class _Outdated(NamedTuple):
    answer: int  # The id of its event.
    by: int
    changes: list[str]  # Such as "app/a.py has changed".


def reopen_outdated_answers(run: Run, source: Source | None) -> list[UnknownEvent]:
    """Each goes to whoever answered it, if they can still work on it."""
    if not (source and run.sets_presence and (outdated := dict(_outdated(run, source)))):
        return []
    locked = Unknown.objects.filter(pk__in=outdated).select_for_update(no_key=True).order_by("id")
    unknowns = list(locked)
    # Somebody may have reopened one, or answered it anew, before the lock was taken.
    standing = set(_answers_in_force(run).filter(unknown__in=outdated).values_list("pk", flat=True))
    unknowns = [each for each in unknowns if outdated[each.pk].answer in standing]
    able = set(project_members(run.project, MemberRole.TESTER).values_list("pk", flat=True))
    able |= set(User.objects.filter(is_superuser=True, is_active=True).values_list("pk", flat=True))
    events = [_reopening(run, each, outdated[each.pk]) for each in unknowns]
    for each in unknowns:
        each.state, each.answer, each.outdated, each.due = UnknownState.OPEN, "", True, None
        each.assignee_id = by if (by := outdated[each.pk].by) in able else None
    Unknown.objects.bulk_update(unknowns, ["state", "answer", "outdated", "due", "assignee"], batch_size=500)
    return append_unknown_events(events)


def _answers_in_force(run: Run) -> QuerySet[UnknownEvent]:
    """One that a filed finding or a result closed later has another text than its last written answer."""
    answered = Q(unknown__project=run.project_id, unknown__state=UnknownState.ANSWERED)
    answers = UnknownEvent.objects.filter(answered, step=UnknownAction.ANSWER, reason=F("unknown__answer"))
    return answers.order_by("unknown_id", "-id").distinct("unknown_id")


def _outdated(run: Run, source: Source) -> Iterator[tuple[int, _Outdated]]:
    """By the unknown's id."""
    by_run, tree = defaultdict[int | None, dict[int, _Outdated]](dict), PinnedTree(run)
    for event in _answers_in_force(run).filter(_ON_MAIN).only("unknown_id", "by_id", "data").iterator():
        rests_on = AnswerData.of(event)
        if event.by_id and (changes := list(_changes(rests_on, source, tree))):
            by_run[rests_on.run][event.unknown_id] = _Outdated(event.pk, event.by_id, changes)
    for earlier in Run.with_set_aside.filter(pk__in=by_run, scope=run.scope).select_related("source"):
        if follows(tree, PinnedTree(earlier)):
            yield from by_run[earlier.pk].items()


def _changes(rests_on: AnswerData, source: Source, tree: PinnedTree) -> Iterator[str]:
    """A file that the source only leaves out, such as one of an empty submodule, has not changed."""
    for file in rests_on.files:
        if source.is_deleted(file.path):
            yield f"{file.path} was deleted"
        elif file.path in source.sizes and source.sha256(file.path) != file.sha256:
            yield f"{file.path} has changed"
    yield from (f"{path} has appeared" for path in map(tree.find, rests_on.missing) if path)


def _reopening(run: Run, unknown: Unknown, outdated: _Outdated) -> UnknownEvent:
    named, more = outdated.changes[:_NAMED_FILES], len(outdated.changes) - _NAMED_FILES
    changes = ", ".join([*named, *([f"and {more} more"] if more > 0 else [])])
    return UnknownEvent(
        unknown=unknown,
        step=UnknownAction.REOPEN,
        run=run,
        summary=f"reopened {unknown.name}: since its answer, {changes}",
        assertion=unknown.assertion,
        data=to_builtins(OutdatedAnswerData(outdated.answer, unknown.assignee_id, unknown.due)),
    )


def tell_findings(reopenings: Sequence[UnknownEvent]) -> None:
    """A decision stands, and is flagged. This locks findings, so it comes at the end of an import."""
    if not (own := [each.unknown.finding_id for each in reopenings if each.unknown.finding_id]):
        return
    heads = dict(Finding.objects.filter(pk__in=own).values_list("pk", of_head("id")))
    rows = Finding.objects.filter(pk__in=heads.values()).only("state", "flag").order_by("id")
    findings = {each.pk: each for each in rows.select_for_update(no_key=True)}
    pending = PendingFacets.objects.filter(finding__in=findings, facets__has_key="flag")
    flagged_by_import = set(pending.values_list("finding", flat=True))  # That flag would overwrite this one.
    notes = []
    for event in (each for each in reopenings if each.unknown.finding_id):
        finding = findings[heads[event.unknown.finding_id or 0]]
        flags = takes_a_flag(finding) and finding.pk not in flagged_by_import
        after = FindingFields(flag=AttentionFlag.EVIDENCE_CHANGED) if flags else FindingFields()
        notes.append(
            NewEvent(
                finding_id=finding.pk,
                action=Action.UNKNOWN,
                run_id=event.run_id,
                summary=event.summary,
                before=after.apply_to(finding),
                after=after,
                data=UnknownNoteData(event.unknown_id),
            )
        )
    flagged = [note.finding_id for note in notes if note.after.flag]
    Finding.objects.filter(pk__in=flagged).update(flag=AttentionFlag.EVIDENCE_CHANGED)
    append_events(notes)
