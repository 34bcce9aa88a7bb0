from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from findings.models.constraints import append_only, one_of
from findings.models.findings import Finding
from findings.models.runs import Run
from findings.vocabulary import Action


class Event(models.Model):
    """One entry of a finding's timeline, by a person or by a run."""

    finding = models.ForeignKey(Finding, models.PROTECT, related_name="events")
    action = models.TextField(choices=Action.choices())
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    summary = models.TextField()  # What happened, in words that follow the name: "rejected it: proof".
    reason = models.TextField(blank=True)
    version = models.PositiveIntegerField(null=True)  # The version that it made. None if it made none.
    evidence = models.TextField(blank=True)  # The digest of the evidence that the person saw.
    before = models.JSONField(default=dict)  # The finding's fields that it changed.
    after = models.JSONField(default=dict)
    data = models.JSONField(default=dict)  # What else the action keeps.

    class Meta:
        constraints = [
            one_of("action", Action),
            models.UniqueConstraint(
                fields=["finding", "version"], name="one_event_per_version", condition=models.Q(version__isnull=False)
            ),
        ]
        triggers = append_only()
