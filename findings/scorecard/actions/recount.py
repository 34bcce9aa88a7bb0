from django.contrib.auth.models import User

from findings.jobs.dispatch import enqueue
from findings.models import Job, Project
from findings.models.jobs import UNFINISHED

KIND = "count_scorecard"


def recount(project: Project, *, by: User | None) -> Job:
    """Asks for a new snapshot of the scorecard, unless one is on its way."""
    waiting = project.jobs.filter(kind=KIND, state__in=UNFINISHED).first()
    return waiting or enqueue(project, KIND, "Count the scorecard", None, by)
