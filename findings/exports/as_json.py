"""`{"findings", "gaps", "unknowns"}`: the gaps of each tool's latest run, and the unknowns that are open."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from findings.exports.records import finding_json, records
from findings.models import Gap, Project, Unknown
from findings.vocabulary import UnknownState


def write(project: Project) -> Iterator[str]:
    latest = project.runs.filter(sets_presence=True).order_by("tool", "scope", "-id").distinct("tool", "scope")
    gaps = Gap.objects.filter(run__in=latest.values("id")).order_by("id").values("path", "kind", "detail", "run")
    unknowns = project.unknowns.filter(state=UnknownState.OPEN).order_by("id")
    yield '{"findings": '
    yield from array(map(finding_json, records(project.findings.all())))
    yield ',\n"gaps": '
    yield from array(gaps.iterator())
    yield ',\n"unknowns": '
    yield from array(map(unknown_json, unknowns.iterator()))
    yield "}\n"


def array(items: Iterable[Any]) -> Iterator[str]:
    yield "["
    for position, item in enumerate(items):
        yield ("," if position else "") + "\n" + json.dumps(item)
    yield "\n]"


def unknown_json(unknown: Unknown) -> dict[str, Any]:
    return {
        "id": unknown.pk,
        "type": unknown.type,
        "state": unknown.state,
        "assertion": unknown.assertion,
        "consumer": unknown.consumer,
        "finding": unknown.finding_id,
        "run": unknown.run_id,
        "path": unknown.path or None,
        "severity": unknown.severity or None,
        "hints": unknown.hints,
        "missing_preconditions": unknown.missing_preconditions,
    }
