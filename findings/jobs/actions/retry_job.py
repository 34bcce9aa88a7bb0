from django.db import transaction
from django.utils import timezone

from findings.access import ProjectAccess
from findings.errors import Refused
from findings.jobs.dispatch import send_job
from findings.models import Job
from findings.vocabulary import JobState, MemberRole


def retry_job(access: ProjectAccess, job: Job) -> None:
    """Gives a parked job a fresh set of attempts."""
    parked = access.require(MemberRole.REVIEWER).project.jobs.filter(pk=job.pk, state=JobState.PARKED)
    fresh = {"attempts": 0, "stopping": False, "error": "", "step": "", "finished_at": None}
    if not parked.update(state=JobState.QUEUED, sent_at=timezone.now(), **fresh):
        raise Refused("Only a parked job can be tried again.")
    transaction.on_commit(lambda: send_job(job))
