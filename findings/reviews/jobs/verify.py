"""Puts findings to a verifier. After a crash it passes over those that have their verdict."""

from typing import Any

import msgspec

from findings.jobs.progress import Progress
from findings.jobs.queues import Queue
from findings.models import Job
from findings.reviews.claims_to_verify import batches
from findings.reviews.job_arguments import VerifyOrder, ending
from findings.reviews.run_verification import verifying
from verifier.review import Options

QUEUE = Queue.MODELS


def run(job: Job, progress: Progress) -> dict[str, Any]:
    order = msgspec.convert(job.arguments, VerifyOrder)
    asking = order.asking(job, progress)
    assert asking.verifier
    progress("Opening the source")
    chosen = batches(job.project, order.choice, asking.verifier.model, job.created_at if order.again else None)
    with verifying(job.project, chosen, Options()) as work:
        return ending(job, progress, work.run(asking).as_json())


def clean_up(job: Job) -> None:
    """It keeps no file."""
