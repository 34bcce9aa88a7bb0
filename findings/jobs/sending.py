import logging
from datetime import timedelta
from typing import Any

from celery import current_app
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from findings.jobs.kinds import kind_of
from findings.locks import Lock, holding
from findings.models import Job, Project
from findings.models.jobs import UNFINISHED

_LOST_AFTER = timedelta(seconds=20)

log = logging.getLogger(__name__)


def enqueue(project: Project, kind: str, title: str, arguments: dict[str, Any], by: User | None) -> Job:
    """`arguments` holds names and ids, never source or a report."""
    job = Job.objects.create(project=project, kind=kind, title=title, arguments=arguments, by=by)
    transaction.on_commit(lambda: send(job))
    return job


def send(job: Job) -> None:
    try:
        current_app.tasks["findings.tasks.run_job"].apply_async([job.pk], queue=kind_of(job).QUEUE.value, retry=False)
    except Exception as error:  # Whatever is wrong with the broker, the sweep will try again.
        log.warning("job %s could not be sent: %s", job.pk, type(error).__name__)


def resend_lost() -> None:
    """A job is lost if it is unfinished and no worker holds its lock. One that only waits is harmless to send twice."""
    for job in Job.objects.filter(state__in=UNFINISHED, sent_at__lt=timezone.now() - _LOST_AFTER).order_by("id"):
        with holding(Lock.JOB, job.pk, wait=False) as free:
            pass
        if free:
            Job.objects.filter(pk=job.pk).update(sent_at=timezone.now())
            send(job)
