"""The kinds of job. Each is a module in its feature's `jobs` folder, and is registered at start-up."""

import importlib
from typing import Protocol, cast

from msgspec import Struct

from findings.jobs.progress import JobProgress
from findings.jobs.queues import JobQueue
from findings.models import Job


class JobKind(Protocol):
    QUEUE: JobQueue

    def run(self, job: Job, progress: JobProgress) -> Struct | None:
        """Returns the job's result. It can be called again after a crash, and must then do nothing twice."""

    def clean_up(self, job: Job) -> None:
        """Called once the job is done, refused or cancelled."""


_modules: dict[str, str] = {}


def register_job(kind: str, module: str) -> None:
    """`kind` is stored in `Job.kind`. The module is imported on first use, so that commands start quickly."""
    _modules[kind] = module


def kind_of(job: Job) -> JobKind:
    return cast(JobKind, importlib.import_module(_modules[job.kind]))
