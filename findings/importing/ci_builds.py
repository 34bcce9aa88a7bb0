"""`--fail-on`: which of a run's findings are new, so that a retried build fails as its first attempt did."""

from collections.abc import Collection
from posixpath import basename, splitext
from typing import Any

from django.db.models import QuerySet

from findings.importing.import_report import Imported, Progress, import_report
from findings.importing.options import Options
from findings.models import Event, Finding, Project, Run, Sightings
from findings.models.findings import rated
from findings.models.tokens import Build
from findings.source import file_lists
from findings.vocabulary import REPORTED, Change, State
from verifier.report import Report
from verifier.sources import Source
from verifier.vocabulary import Severity

LISTED = 50
EARLIER_BUILDS = 20  # How far back a retry is recognised, in builds that had new findings.

_DISMISSED = (State.REJECTED, State.RETRACTED)


def import_build(
    project: Project,
    report: Report,
    source: Source | None,
    options: Options,
    progress: Progress,
    fail_on: Severity | None,
) -> dict[str, Any]:
    """Imports, and returns what the command line prints and a job keeps."""
    also = _remember if fail_on else lambda imported: None
    return outcome(import_report(project, report, source, options, progress, also), fail_on)


def outcome(imported: Imported, fail_on: Severity | None) -> dict[str, Any]:
    result = imported.as_json() | {"mappings": sorted({run.mapping for run in imported.runs} - {""})}
    if fail_on is None:
        return result
    failing = _counting({finding for run in imported.runs for finding in _new(run)}, fail_on)
    listed = [
        {"id": each.pk, "severity": each.severity, "path": each.path, "title": each.title}
        for each in failing.defer("search").order_by("place", "id")[:LISTED]
    ]
    return result | {"fail_on": fail_on, "failing": failing.count(), "failing_findings": listed}


def _remember(imported: Imported) -> None:
    for run in imported.runs:
        if not run.branch and run.pk not in imported.repeated and (new := _brought(run)):
            Build.objects.create(run=run, findings=sorted(new))


def _brought(run: Run) -> set[int]:
    """What the run before lacked, and what is other code than it was."""
    reported, before = _reported(run), _standing(run.previous_id)
    rewritten = Event.objects.filter(finding__in=reported & before, run=run, data__rewritten=True)
    return (reported - before) | set(rewritten.values_list("finding", flat=True))


def _new(run: Run) -> set[int]:
    """On a branch, what the main branch lacks. On the main branch, what a build of this same code brought."""
    reported = _reported(run)
    main = Run.objects.filter(project=run.project_id, tool=run.tool, scope=run.scope, branch="")
    if run.branch:
        return reported - _standing(
            main.filter(sets_presence=True).order_by("-id").values_list("id", flat=True).first()
        )
    new: set[int] = set()
    builds = Build.objects.filter(run__in=main.filter(id__lte=run.pk)).select_related("run__source").order_by("-run")
    for build in builds[:EARLIER_BUILDS]:
        if (brought := reported.intersection(build.findings) - new) and _same_code(build.run, run, reported):
            new |= brought
    return new


def _same_code(first: Run, second: Run, reported: set[int]) -> bool:
    """Only files of the kinds that have findings count: a job's folder also holds logs, caches and the report."""
    if not first.source or not second.source:
        return _reported(first) == reported
    if first.source.digest == second.source.digest:
        return True
    paths = Finding.objects.filter(id__in=reported).values_list("path", flat=True).distinct()
    kinds = {splitext(path)[1] for path in paths}
    reports = {basename(name) for run in (first, second) for name in run.report_name.split(", ")}
    differing = set(file_lists.files_of(first.source)) ^ set(file_lists.files_of(second.source))
    return not any(splitext(file.path)[1] in kinds and basename(file.path) not in reports for file in differing)


def _counting(new: set[int], fail_on: Severity) -> QuerySet[Finding]:
    severities = [each for each in Severity if each.rank >= fail_on.rank]
    return (
        Finding.objects.filter(id__in=new, suppressed=False)
        .filter(rated(*severities))
        .exclude(state__in=_DISMISSED)
        .exclude(merged_into__state__in=_DISMISSED)
    )


def _reported(run: Run) -> set[int]:
    return _sighted(run.pk, REPORTED)


def _standing(run_id: int | None) -> set[int]:
    """What was not gone after that run. A scan that crashed makes nothing new for the next."""
    return _sighted(run_id, (*REPORTED, Change.UNREPORTED)) if run_id else set()


def _sighted(run_id: int, changes: Collection[Change]) -> set[int]:
    lists = Sightings.objects.filter(run=run_id, change__in=changes).values_list("findings", flat=True)
    return {finding for listed in lists for finding in listed}
