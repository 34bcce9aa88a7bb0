"""Reviews a pinned source. After a crash it starts over, and the stored answers carry it to where it was."""

from functools import partial
from typing import Any

import msgspec

from findings.importing.import_report import Imported
from findings.importing.options import Options
from findings.jobs.progress import Progress
from findings.jobs.queues import Queue
from findings.models import Job, Run
from findings.reviews.job_arguments import ReviewOrder, ending
from findings.reviews.reruns import settle
from findings.reviews.run_review import make_review
from findings.source import uploads
from findings.source.pinning import reopened

QUEUE = Queue.MODELS


def run(job: Job, progress: Progress) -> dict[str, Any]:
    if filed := list(Run.objects.filter(job_id=job.pk)):
        return Imported(filed).as_json()
    order = msgspec.convert(job.arguments, ReviewOrder)
    progress("Opening the source")
    with reopened(job.project.sources.get(pk=order.pinned)) as source:
        filing = Options(by=job.by, job_id=job.pk, upload=job.arguments["source"])
        asking, also = order.asking(job, progress), partial(settle, order.unknowns)
        imported = make_review(job.project, source, order.options, asking, filing, also)
    return ending(job, progress, imported.as_json())


def clean_up(job: Job) -> None:
    if job.arguments["source"]:
        uploads.release_source(job.project, job.arguments["source"])
