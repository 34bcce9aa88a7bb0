"""Imports an uploaded report, with its source archive if one came."""

from contextlib import ExitStack
from typing import Any

from django.core.files.storage import default_storage

from findings import uploads
from findings.importing import Imported, Options, import_report
from findings.jobs.progress import Progress
from findings.jobs.queues import Queue
from findings.models import Job, Run
from verifier.readers import read_report
from verifier.sources import open_source

QUEUE = Queue.IMPORTS


def run(job: Job, progress: Progress) -> dict[str, Any]:
    if filed := list(Run.objects.filter(job_id=job.pk).order_by("id")):
        return Imported(filed).as_json()
    given = job.arguments
    with ExitStack() as stack:
        progress("Reading the report")
        path = stack.enter_context(uploads.local_path(given["report"]))
        report = read_report(path, name=given["report_name"], scope=given["scope"])
        source = None
        if given["source"]:
            progress("Opening the source")
            path = stack.enter_context(uploads.local_path(given["source"]))
            source = stack.enter_context(open_source(path, name=given["source_name"]))
        options = Options(full=given["full"], branch=given["branch"], by=job.by, job_id=job.pk, upload=given["source"])
        return import_report(job.project, report, source, options, progress).as_json()


def clean_up(job: Job) -> None:
    default_storage.delete(job.arguments["report"])
    if job.arguments["source"]:
        uploads.release_source(job.project, job.arguments["source"])
