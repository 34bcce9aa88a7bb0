from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from findings.models.constraints import append_only, one_of
from findings.models.findings import Finding
from findings.models.projects import Project
from findings.vocabulary import CorrectionKind
from verifier.vocabulary import Severity


class Publication(models.Model):
    """A frozen copy of a finding that a person approved."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="publications", db_index=False)
    number = models.PositiveIntegerField()
    finding = models.ForeignKey(Finding, models.PROTECT, related_name="publications")
    by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    # An `Advisory`, and its `disclosure`. The digest covers this JSON, so a new default changes no old digest.
    content = models.JSONField()
    digest = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="numbered_per_project")]
        triggers = append_only()


class Amendment(models.Model):
    """A change of a publication's disclosure or embargo, or a revision of its words.

    A publication of release 0.1.0 holds no disclosure. The upgrade gave it one as number 0, by nobody.
    """

    publication = models.ForeignKey(Publication, models.PROTECT, related_name="amendments", db_index=False)
    number = models.PositiveIntegerField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    content = models.JSONField()  # An `AmendmentContent`, which the digest covers.
    digest = models.TextField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["publication", "number"], name="amendments_are_numbered")]
        triggers = append_only()


class Correction(models.Model):
    publication = models.ForeignKey(Publication, models.PROTECT, related_name="corrections", db_index=False)
    number = models.PositiveIntegerField()
    kind = models.TextField(choices=CorrectionKind.choices())
    text = models.TextField()
    vector = models.TextField(blank=True)  # With `severity`: a score that replaces the published one.
    severity = models.TextField(choices=Severity.choices(), blank=True)
    by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    signed = models.TextField(default="an approver")  # The author's public name at the time, or their role.
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["publication", "number"], name="numbered_per_publication"),
            one_of("kind", CorrectionKind),
            one_of("severity", Severity, blank=True),
        ]
        triggers = append_only()
