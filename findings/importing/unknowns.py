"""Files a run's unknowns. Each keeps its identity across runs, and a later answer supersedes it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from django.db.models import Q

from findings import models
from findings.bulk import digest_of
from findings.vocabulary import UnknownState
from verifier.report import Unknown

_STATED = ["run", "assertion", "path", "component", "severity", "hints", "missing_preconditions"]


def file_unknowns(run: models.Run, unknowns: Sequence[Unknown], finding_ids: Mapping[str, int]) -> list[models.Unknown]:
    """`finding_ids` is by discovery id. A person's answer stands, and so does their choice of type and consumer."""
    rows, seen = [], Counter[str]()
    for unknown in unknowns:
        finding_id = finding_ids.get(unknown.discovery)
        identity = digest_of((run.tool, run.scope, unknown.type, finding_id or unknown.path or unknown.assertion))
        seen[identity] += 1
        rows.append(
            models.Unknown(
                project_id=run.project_id,
                key=f"{identity}-{seen[identity]}",
                run=run,
                finding_id=finding_id,
                type=unknown.type,
                assertion=unknown.assertion,
                consumer=unknown.consumer,
                path=unknown.path,
                component=unknown.component,
                severity=unknown.severity or "",
                hints=list(unknown.hints),
                missing_preconditions=list(unknown.missing_preconditions),
            )
        )
    if rows:
        models.Unknown.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["project", "key"], update_fields=_STATED
        )
        run.unknowns.filter(state=UnknownState.SUPERSEDED).update(state=UnknownState.OPEN, answer="")
    return rows


def supersede_unknowns(run: models.Run, examined: set[str], verified: set[int]) -> None:
    """Those that this run looked at again and did not raise: by their file, or by a new verdict on their finding."""
    earlier = models.Unknown.objects.filter(
        project_id=run.project_id, state=UnknownState.OPEN, run__tool=run.tool, run__scope=run.scope, run__lt=run
    )
    if examined or verified:
        earlier.filter(Q(finding=None, path__in=examined) | Q(finding__in=verified)).update(
            state=UnknownState.SUPERSEDED, answer=f"Run {run.pk} looked at this again and did not raise it."
        )
