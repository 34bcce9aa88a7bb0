"""Renews a large project's scorecard."""

from typing import Any

from findings.jobs.progress import Progress
from findings.jobs.queues import Queue
from findings.models import Job
from findings.scorecard.snapshots import take

QUEUE = Queue.UPKEEP


def run(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Counting")
    take(job.project)
    return {}


def clean_up(job: Job) -> None:
    """It keeps nothing but the snapshot."""
