"""Records of what an owner purged. A whole project's record is a `ProjectEvent`, which outlives it."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from findings.models.constraints import append_only
from findings.models.projects import Project


class Purge(models.Model):
    """Text that was masked throughout a project: by an owner, or because an imported claim gave a secret away."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="purges")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)  # None: an import.
    at = models.DateTimeField(default=timezone.now)
    traces = models.JSONField()  # `findings.masking.purged_text.PurgeFingerprint`: how later imports know the text.
    excerpts = models.JSONField()  # Digests of the excerpts that it changed, which no longer match their text.
    unmasks = models.BooleanField(db_default=False)  # The reverse: an owner says that a claim's secret is none.

    class Meta:
        triggers = append_only()


class MaskedRow(models.Model):
    """Where an import masked a claim's secret in a stored row. With the value itself, the row can be put back."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    model = models.TextField()
    key = models.TextField()
    template = models.JSONField()  # The changed columns, with a keyed hash of each secret in its place.
