"""`{"findings", "gaps", "unknowns"}`.

Of findings: the gaps of each tool's latest run, and the unknowns that are open. Of publications: those that they list.
"""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from findings.masking.purged_text import PurgedText
from findings.models import Gap, Project, Unknown
from findings.publishing.exports.finding_records import finding_json
from findings.publishing.exports.json_streaming import json_array, json_object_start
from findings.publishing.exports.selection import ExportSelection
from verifier.published_advisory import EXPORT_FORMAT


def write(selection: ExportSelection) -> Iterator[str]:
    project = selection.project
    gaps: Iterable[object]
    if selection.of_publications:
        gaps, unknowns = _listed(selection, "gaps"), _listed(selection, "unknowns")
    else:
        gaps = latest_gaps(project).values("path", "kind", "detail", "run").iterator()
        unknowns = map(unknown_json, selection.open_unknowns().order_by("id").iterator())
    count = {} if selection.public else {"embargoed_left_out": selection.left_out}
    yield json_object_start({"format": EXPORT_FORMAT, **count}, "findings")
    yield from json_array(map(finding_json, selection.entries(findings_by_id=True)))
    yield ',\n"gaps": '
    yield from json_array(gaps)
    yield ',\n"unknowns": '
    yield from json_array(unknowns)
    yield "}\n"


def latest_gaps(project: Project) -> QuerySet[Gap]:
    latest = project.runs.filter(sets_presence=True).order_by("tool", "scope", "-id").distinct("tool", "scope")
    return Gap.objects.filter(run__in=latest.values("id")).order_by("id")


def _listed(selection: ExportSelection, field: str) -> Iterator[dict[str, object]]:
    purged = PurgedText(selection.project.pk)
    for number, items in selection.publications().values_list("number", f"content__{field}").iterator(250):
        yield from (item | {"publication": number} for item in purged.as_shown(items))


def unknown_json(unknown: Unknown) -> dict[str, object]:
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
