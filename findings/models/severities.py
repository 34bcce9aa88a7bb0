from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from findings.models.constraints import append_only, one_of
from findings.models.projects import Project
from verifier.vocabulary import Severity


class SeveritySetting(models.Model):
    """An owner's severity for a tool's findings, or for one rule's. The latest row of a tool and rule holds."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="severity_settings", db_index=False)
    tool = models.TextField()
    rule = models.TextField(blank=True)  # Empty: each rule of the tool that has no setting of its own.
    severity = models.TextField(choices=Severity.choices(), blank=True)  # Empty: the setting is removed.
    reason = models.TextField(blank=True)
    by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        # The setting of each finding whose facets are renewed.
        indexes = [models.Index(fields=["project", "tool", "rule", "-id"], name="severity_of_rule")]
        constraints = [one_of("severity", Severity, blank=True)]
        triggers = append_only()

    @property
    def subject(self) -> str:
        return f"rule {self.rule} of {self.tool}" if self.rule else f"every rule of {self.tool}"
