"""Renews a large project's scorecard."""

from findings.jobs.progress import JobProgress
from findings.jobs.queues import JobQueue
from findings.models import Job
from findings.scorecard.snapshots import take_snapshot

QUEUE = JobQueue.UPKEEP


def run(job: Job, progress: JobProgress) -> None:
    progress("Counting")
    take_snapshot(job.project)


def clean_up(job: Job) -> None:
    """It keeps nothing but the snapshot."""
