import logging
from typing import Any

from django.utils import timezone

from findings.jobs.kinds import kind_of
from findings.jobs.progress import Progress
from findings.locks import Lock, holding
from findings.models import Job
from findings.models.jobs import UNFINISHED
from findings.vocabulary import JobState
from verifier.errors import BadInput
from verifier.text import storable

ATTEMPTS = 3

log = logging.getLogger(__name__)


def run_job(job_id: int) -> None:
    """Does nothing if the job is finished or under way, so it can be delivered any number of times."""
    with holding(Lock.JOB, job_id, wait=False) as mine:
        job = Job.objects.select_related("project", "by").filter(pk=job_id, state__in=UNFINISHED).first()
        if mine and job:
            _attempt(job)


def _attempt(job: Job) -> None:
    if job.attempts >= ATTEMPTS:
        _move(job, JobState.PARKED, error=job.error or "Its worker stopped each time that it was tried.")
        return
    _move(job, JobState.RUNNING, attempts=job.attempts + 1)
    kind = kind_of(job)
    try:
        _move(job, JobState.DONE, result=kind.run(job, Progress(job)), error="")
    except BadInput as error:
        _move(job, JobState.REFUSED, error=storable(str(error)))
    except Exception as error:
        log.exception("job %s failed", job.pk)
        # Only the error's type is shown: its text can hold source.
        cause = f"It failed with {type(error).__name__}; the worker's log says where."
        _move(job, JobState.PARKED if job.attempts >= ATTEMPTS else JobState.QUEUED, error=cause)
        return
    kind.clean_up(job)


def _move(job: Job, state: JobState, **fields: Any) -> None:
    """A job that was cancelled meanwhile stays so."""
    fields |= {"state": state, "finished_at": None if state in UNFINISHED else timezone.now()}
    Job.objects.filter(pk=job.pk, state__in=UNFINISHED).update(**fields)
    for name, value in fields.items():
        setattr(job, name, value)
