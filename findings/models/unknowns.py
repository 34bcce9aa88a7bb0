from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from findings.models.constraints import one_of
from findings.models.findings import Finding
from findings.models.projects import Project
from findings.models.runs import Run
from findings.vocabulary import UnknownState
from verifier.vocabulary import Severity, UnknownType


class Unknown(models.Model):
    """What could not be settled. It keeps its identity across runs."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="unknowns", db_index=False)
    key = models.TextField()  # Of the tool, the scope, the type, and the file or finding.
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="unknowns")  # The latest that raised it.
    finding = models.ForeignKey(Finding, models.PROTECT, null=True, related_name="unknowns")
    raised_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)
    type = models.TextField(choices=UnknownType.choices())
    assertion = models.TextField()
    consumer = models.TextField()
    path = models.TextField(blank=True)
    component = models.TextField(blank=True)
    severity = models.TextField(choices=Severity.choices(), blank=True)
    hints = ArrayField(models.TextField(), default=list)
    missing_preconditions = ArrayField(models.TextField(), default=list)
    state = models.TextField(choices=UnknownState.choices(), default=UnknownState.OPEN.value)
    answer = models.TextField(blank=True)
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key"], name="one_unknown_each"),
            one_of("type", UnknownType),
            one_of("severity", Severity, blank=True),
            one_of("state", UnknownState),
        ]
