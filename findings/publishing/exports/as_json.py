"""`{"findings", "gaps", "unknowns"}`.

Of findings: the gaps of each tool's latest run, and the unknowns that are open. Of publications: those that they list.
"""

from collections.abc import Iterable, Iterator

import msgspec
from django.db.models import QuerySet

from findings.evidence.purged_text import PurgedText
from findings.models import Gap, Project, Unknown
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.finding_records import finding_exhibit_json, finding_json, records
from findings.publishing.exports.json_streaming import json_array, json_object_start
from findings.publishing.exports.selection import ExportSelection
from findings.vocabulary import UnknownState
from verifier.published_advisory import EXPORT_FORMAT


def write(selection: ExportSelection) -> Iterator[str]:
    project = selection.project
    gaps: Iterable[object]
    if selection.of_publications:
        findings = map(published_json, selection.entries())
        gaps, unknowns = _listed(selection, "gaps"), _listed(selection, "unknowns")
    else:
        findings = map(finding_json, records(selection.findings()))
        gaps = latest_gaps(project).values("path", "kind", "detail", "run").iterator()
        unknowns = map(unknown_json, project.unknowns.filter(state=UnknownState.OPEN).order_by("id").iterator())
    yield json_object_start({"format": EXPORT_FORMAT}, "findings")
    yield from json_array(findings)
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
        yield from (item | {"publication": number} for item in purged.removed_from(items))


def published_json(entry: ExportEntry) -> dict[str, object]:
    advisory, finding, verdict, publication = entry.advisory, entry.finding, entry.advisory.verdict, entry.publication
    assert publication
    disclosure = {
        name: getattr(entry.disclosure, name) or None
        for name in ("sent_on", "acknowledged_on", "fixed_on", "fixed_in", "cve")
    }
    corrections = [
        {
            "number": c.number,
            "kind": c.kind,
            "at": c.at,
            "by": c.by.username,
            "text": c.text,
            "vector": c.vector or None,
        }
        for c in entry.corrections
    ]
    return {
        "id": finding.pk if finding else entry.name,
        "rule": advisory.rule,
        "title": advisory.title,
        "claim": advisory.summary,
        "cwe": advisory.cwe,
        "cve": entry.cve or None,
        "component": advisory.component or None,
        "severity": entry.severity,
        "recommended_severity": verdict and verdict.severity,
        "vector": entry.score and entry.score.vector,
        "verdict": verdict and verdict.verdict,
        "independence": verdict and verdict.independence,
        "suppressed": False,
        "state": entry.state,
        "presence": finding and finding.presence,
        "version": finding and finding.version,
        "exhibits": [finding_exhibit_json(each) for each in entry.exhibits],
        "publication": {
            "name": entry.name,
            "number": publication.number,
            "corrections": msgspec.to_builtins(corrections),
            "disclosure": msgspec.to_builtins(disclosure | {"embargo_until": entry.embargo}),
            "digest": publication.digest,
            "purged": entry.stored_json != publication.content,  # Then the text below no longer fits the digest.
            "advisory": entry.stored_json,
        },
    }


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
