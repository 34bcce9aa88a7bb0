"""Indexes a pinned source, for search and symbols."""

from msgspec import Struct, convert

from findings.jobs.progress import JobProgress
from findings.jobs.queues import JobQueue
from findings.models import Job
from findings.source.index.building import build_index

KIND = "index_source"
QUEUE = JobQueue.UPKEEP


class IndexArguments(Struct, frozen=True):
    pinned: int  # A `PinnedSource`.


def run(job: Job, progress: JobProgress) -> None:
    build_index(job.project, job.project.sources.get(pk=convert(job.arguments, IndexArguments).pinned), progress)


def clean_up(job: Job) -> None:
    """It holds no files of its own."""
