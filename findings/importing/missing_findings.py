"""Decides whether each known finding that a run leaves out is gone or only unreported, and why."""

from collections.abc import Iterable
from typing import NamedTuple

from findings.evidence.exhibits import exhibits_from_json
from findings.importing.known_findings import KnownFinding
from findings.models import Anchoring, Run
from findings.source import file_lists
from verifier.presence import AbsenceReason, MissingFinding, Rescan
from verifier.recognition.identity import Identity


class AbsentFinding(NamedTuple):
    known: KnownFinding
    reason: AbsenceReason
    last_seen_id: int | None


def judge_absent(
    left_out: list[KnownFinding], settled: Iterable[Identity], rescan: Rescan, previous: Run | None
) -> list[AbsentFinding]:
    if not left_out:
        return []
    anchorings = Anchoring.objects.filter(id__in=[each.anchoring_id for each in left_out])
    cited, anchored_in = {}, {}
    for finding, run_id, exhibits in anchorings.values_list("finding", "run", "exhibits"):
        cited[finding] = exhibits_from_json(exhibits)
        anchored_in[finding] = run_id
    last_seen = {each.id: each.last_seen_id or (previous.pk if previous else anchored_in[each.id]) for each in left_out}
    trees = _file_hashes_by_run(set(last_seen.values()))
    # The run that last reported a finding may have had no source; then the one that anchored it counts.
    trees |= _file_hashes_by_run({anchored_in[finding] for finding, run_id in last_seen.items() if run_id not in trees})
    missing = [
        MissingFinding(each.identity, cited[each.id], trees.get(last_seen[each.id], trees.get(anchored_in[each.id])))
        for each in left_out
    ]
    return [
        AbsentFinding(each, reason, last_seen[each.id])
        for each, reason in zip(left_out, rescan.judge(missing, settled), strict=True)
    ]


def _file_hashes_by_run(run_ids: set[int]) -> dict[int, dict[str, str]]:
    by_digest: dict[str, dict[str, str]] = {}
    trees = {}
    for run in Run.objects.filter(id__in=run_ids).select_related("source"):
        if run.source:
            if run.source.digest not in by_digest:
                by_digest[run.source.digest] = {file.path: file.sha256 for file in file_lists.files_of(run.source)}
            trees[run.pk] = by_digest[run.source.digest]
    return trees
