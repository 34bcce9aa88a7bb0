"""`--fail-on`: which of a run's findings are new, so that a retried build fails as its first attempt did."""

from collections.abc import Collection
from posixpath import basename, splitext

from django.db.models import QuerySet
from msgspec.structs import replace

from findings.evidence.merged_groups import of_head
from findings.importing.import_report import ImportProgress, ImportResult, import_report
from findings.importing.options import ImportOptions
from findings.importing.summary import FailingFinding, ImportSummary
from findings.models import Event, Finding, Project, Run, Sightings
from findings.models.findings import severity_in
from findings.models.tokens import Build
from findings.source import file_lists
from findings.vocabulary import REPORTED, FindingState, RunChange
from verifier.report import Report
from verifier.sources import Source
from verifier.vocabulary import Severity

MAX_LISTED = 50
EARLIER_BUILDS = 20  # How far back a retry is recognised, in builds that had new findings.

_DISMISSED = (FindingState.REJECTED, FindingState.RETRACTED)


def import_build(
    project: Project,
    report: Report,
    source: Source | None,
    options: ImportOptions,
    progress: ImportProgress,
    fail_on: Severity | None,
) -> ImportSummary:
    """Imports, and returns what the command line prints and a job keeps."""
    also = _record_build if fail_on else lambda imported: None
    return build_result(import_report(project, report, source, options, progress, also), fail_on)


def build_result(imported: ImportResult, fail_on: Severity | None) -> ImportSummary:
    result = replace(imported.summary(), mappings=sorted({run.mapping for run in imported.runs} - {""}))
    if fail_on is None:
        return result
    failing = _failing_findings({finding for run in imported.runs for finding in _new_findings(run)}, fail_on)
    listed = [
        FailingFinding(each.pk, each.severity, each.path, each.title)
        for each in failing.defer("search").order_by("place", "id")[:MAX_LISTED]
    ]
    return replace(result, fail_on=fail_on, failing=failing.count(), failing_findings=listed)


def _record_build(imported: ImportResult) -> None:
    for run in imported.runs:
        if not run.branch and run.pk not in imported.repeated and (new := _introduced_by(run)):
            Build.objects.create(run=run, findings=sorted(new))


def _introduced_by(run: Run) -> set[int]:
    """Findings that the previous run lacked, and those whose code was rewritten."""
    reported, before = _reported(run), _not_gone_after(run.previous_id)
    rewritten = Event.objects.filter(finding__in=reported & before, run=run, data__rewritten=True)
    return (reported - before) | set(rewritten.values_list("finding", flat=True))


def _new_findings(run: Run) -> set[int]:
    """On a branch, what the main branch lacks. On the main branch, what a build of this same code brought."""
    reported = _reported(run)
    main = Run.objects.filter(project=run.project_id, tool=run.tool, scope=run.scope, branch="")
    if run.branch:
        return reported - _not_gone_after(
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


def _failing_findings(new: set[int], fail_on: Severity) -> QuerySet[Finding]:
    severities = [each for each in Severity if each.rank >= fail_on.rank]
    return (
        Finding.objects.filter(id__in=new, suppressed=False)
        .filter(severity_in(*severities))
        .alias(decided=of_head("state"))
        .exclude(decided__in=_DISMISSED)
    )


def _reported(run: Run) -> set[int]:
    return _sighted(run.pk, REPORTED)


def _not_gone_after(run_id: int | None) -> set[int]:
    """What was not gone after that run. A scan that crashed makes nothing new for the next."""
    return _sighted(run_id, (*REPORTED, RunChange.UNREPORTED)) if run_id else set()


def _sighted(run_id: int, changes: Collection[RunChange]) -> set[int]:
    lists = Sightings.objects.filter(run=run_id, change__in=changes).values_list("findings", flat=True)
    return {finding for listed in lists for finding in listed}
