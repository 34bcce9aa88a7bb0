"""Records of what an owner purged. A whole project's record is a `ProjectEvent`, which outlives it."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from findings.models.constraints import append_only
from findings.models.projects import Project


class Purge(models.Model):
    """Leaked text that was masked throughout a project."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="purges")
    by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    traces = models.JSONField()  # `findings.evidence.purged_text.PurgeFingerprint`: how later imports know the text.
    excerpts = models.JSONField()  # Digests of the excerpts that it changed, which no longer match their text.

    class Meta:
        triggers = append_only()
