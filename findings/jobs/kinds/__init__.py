"""One module for each kind of job, found by its name."""

import importlib
from typing import Any, Protocol, cast

from findings.jobs.progress import Progress
from findings.jobs.queues import Queue
from findings.models import Job


class Kind(Protocol):
    QUEUE: Queue

    def run(self, job: Job, progress: Progress) -> dict[str, Any]:
        """Returns the job's result. It can be called again after a crash, and must then do nothing twice."""

    def clean_up(self, job: Job) -> None:
        """Called once the job is done, refused or cancelled."""


def kind_of(job: Job) -> Kind:
    return cast(Kind, importlib.import_module(f"{__name__}.{job.kind}"))
