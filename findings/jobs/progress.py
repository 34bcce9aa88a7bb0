import time

from findings.models import Job

_INTERVAL = 0.3  # Seconds between writes.


class JobCancelled(Exception):
    """Raised inside a job that someone has cancelled."""


class JobProgress:
    """Writes a job's progress to its row. Call it outside transactions, or nobody sees it."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._written = 0.0

    def __call__(self, step: str, done: int = 0, total: int = 0) -> None:
        """Raises `JobCancelled` once someone has cancelled the job."""
        if step != self._job.step or time.monotonic() - self._written > _INTERVAL:
            self._job.step, self._written = step, time.monotonic()
            if not Job.objects.filter(pk=self._job.pk, stopping=False).update(step=step, done=done, total=total):
                raise JobCancelled

    def cancelled(self) -> bool:
        """For work that keeps what it has done so far."""
        return not Job.objects.filter(pk=self._job.pk, stopping=False).exists()
