"""Anchors a run that had no source in an uploaded archive."""

from typing import Any

from findings.importing.import_report import ImportResult
from findings.importing.options import ImportOptions
from findings.importing.source_attachment import attach_source
from findings.jobs.progress import JobProgress
from findings.jobs.queues import JobQueue
from findings.models import Job, Run
from findings.source import uploads
from verifier.sources import open_source

QUEUE = JobQueue.IMPORTS


def run(job: Job, progress: JobProgress) -> dict[str, Any]:
    if filed := list(Run.objects.filter(job_id=job.pk)):
        return ImportResult(filed).as_json()
    given = job.arguments
    progress("Anchoring quotes")
    with uploads.local_path(given["source"]) as path, open_source(path, name=given["source_name"]) as source:
        options = ImportOptions(by=job.by, job_id=job.pk, upload=given["source"])
        return attach_source(job.project.runs.get(pk=given["run"]), source, options).as_json()


def clean_up(job: Job) -> None:
    uploads.release_source(job.project, job.arguments["source"])
