"""Stores a run's unknowns. Each keeps its identity across runs, and a later answer supersedes it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from django.db.models import Q, QuerySet

from findings import models
from findings.db.bulk import digest_of
from findings.evidence.merged_groups import head_in
from findings.ledger.append import append_unknown_events
from findings.ledger.changed_work import work_changed
from findings.ledger.close_unknowns import close_unknowns
from findings.ledger.unknown_proofs import NotRaisedAgain, SupersedeData
from findings.models.unknowns import UnknownEvent
from findings.source.file_lists import files_of
from findings.vocabulary import FindingState, UnknownAction, UnknownState
from verifier.report import Unknown
from verifier.vocabulary import UnknownType

_FIELDS_SET_BY_RUNS = ["run", "assertion", "path", "component", "severity", "hints", "missing_preconditions", "lapsed"]
_UNTOUCHED_TEST = Q(assignee=None, probes_digest="", tested_at=None)
_REWORDABLE = Q(state=UnknownState.OPEN, outdated=False, probes_digest="", tested_at=None)
_ON_THE_WAY_OUT = [FindingState.PROMOTED, FindingState.DISPUTED, FindingState.PUBLISHED]
# No run closes what a person is testing or waiting for, what blocks a publication,
# what a person has handed to another system's owner, or an answer that is due another look.
_BEING_WORKED_ON = (
    (Q(type=UnknownType.NEEDS_RUNTIME_TEST) & (~_UNTOUCHED_TEST | head_in(_ON_THE_WAY_OUT, "finding__")))
    | head_in([FindingState.WAITING], "finding__")
    | ~Q(system="")
    | Q(outdated=True)
)


def store_unknowns(run: models.Run, unknowns: Sequence[Unknown], finding_ids: Mapping[str, int]) -> None:
    """`finding_ids` is by discovery id. A person's answer stands, and so does their choice of type and consumer."""
    rows = [
        models.Unknown(
            project_id=run.project_id,
            key=key,
            run=run,
            finding_id=finding_ids.get(unknown.discovery),
            type=unknown.type,
            assertion=unknown.assertion,
            consumer=unknown.consumer,
            path=unknown.path,
            component=unknown.component,
            severity=unknown.severity or "",
            hints=list(unknown.hints),
            missing_preconditions=list(unknown.missing_preconditions),
        )
        for key, unknown in zip(_keys(run, unknowns, finding_ids), unknowns, strict=True)
    ]
    if not run.sets_presence:  # An older scan or another branch changes nothing that the main branch last said.
        models.Unknown.objects.bulk_create(rows, ignore_conflicts=True)
        stored = models.Unknown.objects.filter(project=run.project_id, key__in=[row.key for row in rows])
        work_changed(unknowns=stored.filter(run=run).values_list("pk", flat=True))
        return
    models.Unknown.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["project", "key"], update_fields=_FIELDS_SET_BY_RUNS
    )
    work_changed(unknowns=(row.pk for row in rows))
    again = models.Unknown.objects.filter(pk__in=[row.pk for row in rows], state=UnknownState.SUPERSEDED)
    if superseded := list(again):
        settled = _settled_by_reruns(run, superseded)
        _reopen(run, [each for each in superseded if each.pk not in settled])


def _settled_by_reruns(run: models.Run, superseded: Sequence[models.Unknown]) -> set[int]:
    """A rerun's answer holds while each file that it read is unchanged in this run's source."""
    closings = UnknownEvent.objects.filter(unknown__in=superseded, step=UnknownAction.SUPERSEDE)
    latest = closings.order_by("unknown_id", "-id").distinct("unknown_id")
    read = {event.unknown_id: files for event in latest if (files := SupersedeData.of(event).files)}
    if not read or run.source is None:
        return set()
    pinned = {file.path: file.sha256 for file in files_of(run.source)}
    return {pk for pk, files in read.items() if all(pinned.get(file.path) == file.sha256 for file in files)}


def _reopen(run: models.Run, unknowns: Sequence[models.Unknown]) -> None:
    models.Unknown.objects.filter(pk__in=[each.pk for each in unknowns]).update(state=UnknownState.OPEN, answer="")
    append_unknown_events(
        UnknownEvent(
            unknown=each, step=UnknownAction.REOPEN, run=run, summary="raised it again", assertion=each.assertion
        )
        for each in unknowns
    )


def _keys(run: models.Run, unknowns: Sequence[Unknown], finding_ids: Mapping[str, int]) -> list[str]:
    """Several of one file are numbered. Each that is worded as before keeps its number, and so its answer.

    One in other words takes over only an open unknown with no probes, results or outdated answer. Else it is new.
    """
    identities = [
        digest_of((run.tool, run.scope, each.type, finding_ids.get(each.discovery) or each.path or each.assertion))
        for each in unknowns
    ]
    known = defaultdict[tuple[str, ...], list[str]](list)
    taken = set()
    stored = _of_tool_and_scope(run).annotate(rewordable=_REWORDABLE).order_by("-id")
    for key, assertion, preconditions, rewordable in stored.values_list(
        "key", "assertion", "missing_preconditions", "rewordable"
    ):
        known[key.partition("-")[0], assertion, *preconditions].append(key)
        if not rewordable:
            taken.add(key)
    worded = [
        known[identity, each.assertion, *each.missing_preconditions]
        for identity, each in zip(identities, unknowns, strict=True)
    ]
    kept = [keys.pop() if keys else "" for keys in worded]
    taken.update(kept)

    def free(identity: str) -> Iterator[str]:
        return (key for number in count(1) if (key := f"{identity}-{number}") not in taken)

    unused = {identity: free(identity) for identity in identities}
    return [key or next(unused[identity]) for key, identity in zip(kept, identities, strict=True)]


def supersede_unknowns(run: models.Run, examined: set[str], verified: set[int], *, whole_scope: bool) -> None:
    """Those that this run looked at again and did not raise: by their file, or by a new verdict on their finding.

    A rerun of single files gets more source, which settles only a question for context.
    """
    if not examined and not verified:
        return
    types = list(UnknownType) if whole_scope else [UnknownType.NEEDS_CONTEXT]
    looked_at = Q(finding=None, path__in=examined, type__in=types) | Q(finding__in=verified)
    unraised = _of_tool_and_scope(run).filter(looked_at, state=UnknownState.OPEN, run__lt=run)
    unraised.filter(_BEING_WORKED_ON, lapsed=False).update(lapsed=True)
    idle = unraised.exclude(_BEING_WORKED_ON).select_for_update(no_key=True, of=["self"]).order_by("id")
    close_unknowns(list(idle), NotRaisedAgain(run))


def _of_tool_and_scope(run: models.Run) -> QuerySet[models.Unknown]:
    return models.Unknown.objects.filter(project_id=run.project_id, run__tool=run.tool, run__scope=run.scope)
