"""Anchors a run that had no source in an uploaded archive."""

from msgspec import Struct, convert

from findings.importing.import_report import ImportResult
from findings.importing.options import ImportOptions
from findings.importing.source_attachment import attach_source
from findings.importing.summary import ImportSummary
from findings.jobs.progress import JobProgress
from findings.jobs.queues import JobQueue
from findings.models import Job, Run
from findings.source import uploads
from verifier.sources import open_source

QUEUE = JobQueue.IMPORTS


class AttachArguments(Struct, frozen=True):
    run: int
    source: str  # The archive's name in the file storage.
    source_name: str  # As it was uploaded.


def run(job: Job, progress: JobProgress) -> ImportSummary:
    if filed := list(Run.with_set_aside.filter(job_id=job.pk)):
        return ImportResult(filed).summary()
    given = convert(job.arguments, AttachArguments)
    progress("Anchoring quotes")
    with uploads.local_path(given.source) as path, open_source(path, name=given.source_name) as source:
        options = ImportOptions(by=job.by, job_id=job.pk, upload=given.source)
        return attach_source(Run.with_set_aside.get(project=job.project, pk=given.run), source, options).summary()


def clean_up(job: Job) -> None:
    uploads.release_source(job.project, convert(job.arguments, AttachArguments).source)
