"""Imports uploaded reports, with their source archive if one came."""

from contextlib import ExitStack
from typing import Any

from django.core.files.storage import default_storage

from findings.importing import ci_builds
from findings.importing.import_report import ImportResult
from findings.importing.options import ImportOptions
from findings.jobs.progress import JobProgress
from findings.jobs.queues import JobQueue
from findings.models import Job, Run
from findings.source import uploads
from verifier.readers import read_reports
from verifier.sources import open_source
from verifier.vocabulary import Severity

QUEUE = JobQueue.IMPORTS


def run(job: Job, progress: JobProgress) -> dict[str, Any]:
    given = job.arguments
    fail_on = Severity(given["fail_on"]) if given["fail_on"] else None
    if filed := list(Run.objects.filter(job_id=job.pk).order_by("id")):
        return ci_builds.build_result(ImportResult(filed), fail_on)
    with ExitStack() as stack:
        progress("Reading the report")
        paths = [stack.enter_context(uploads.local_path(name)) for name in given["reports"]]
        report = read_reports(paths, names=given["report_names"], scope=given["scope"])
        source = None
        if given["source"]:
            progress("Opening the source")
            path = stack.enter_context(uploads.local_path(given["source"]))
            source = stack.enter_context(open_source(path, name=given["source_name"]))
        options = ImportOptions(
            full=given["full"], branch=given["branch"], by=job.by, job_id=job.pk, upload=given["source"]
        )
        return ci_builds.import_build(job.project, report, source, options, progress, fail_on)


def clean_up(job: Job) -> None:
    for name in job.arguments["reports"]:
        default_storage.delete(name)
    if job.arguments["source"]:
        uploads.release_source(job.project, job.arguments["source"])
