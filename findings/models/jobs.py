from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from findings.models.constraints import one_of
from findings.models.projects import Project
from findings.vocabulary import JobState

UNFINISHED = [JobState.QUEUED.value, JobState.RUNNING.value]


class Job(models.Model):
    """Slow work. This row is the record; the broker only carries its id."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="jobs")
    kind = models.TextField()  # As `findings.apps` registers it. The kind's module types `arguments` and `result`.
    title = models.TextField()
    arguments = models.JSONField(default=dict)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    state = models.TextField(choices=JobState.choices(), default=JobState.QUEUED.value)
    attempts = models.PositiveIntegerField(default=0)
    stopping = models.BooleanField(db_default=False)  # Someone cancelled it; its worker stops at the next step.
    step = models.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    error = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        # The sweep.
        indexes = [models.Index(fields=["sent_at"], name="unfinished_jobs", condition=models.Q(state__in=UNFINISHED))]
        constraints = [one_of("state", JobState)]

    @property
    def finished(self) -> bool:
        return self.state not in UNFINISHED
