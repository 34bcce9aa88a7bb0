"""Probes and results of runtime tests."""

import msgspec
from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from findings.models.constraints import append_only, one_of
from findings.models.unknowns import Unknown
from verifier.probes.probe import Probe
from verifier.probes.vocabulary import EvidenceClass, ProbeVerdict


class ProbeSet(models.Model):
    """Probes that were frozen together. A test gets another set only after a dispute of one probe is upheld."""

    unknown = models.ForeignKey(Unknown, models.PROTECT, related_name="probe_sets", db_index=False)
    digest = models.TextField()
    content = models.JSONField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["unknown", "digest"], name="probes_frozen_once")]
        triggers = append_only()

    @cached_property
    def probes(self) -> list[Probe]:
        return msgspec.convert(self.content, list[Probe])


class RuntimeResult(models.Model):
    """What one attempt at a test showed."""

    unknown = models.ForeignKey(Unknown, models.PROTECT, related_name="results")
    probes_digest = models.TextField(blank=True)  # Empty: no probes were fixed beforehand.
    by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    outcome = models.TextField(choices=ProbeVerdict.choices())
    why = models.TextField()
    probe_results = models.JSONField(default=list)  # `verifier.probes.results.ProbeResult`
    evidence_class = models.TextField(choices=EvidenceClass.choices())
    environment = models.TextField()  # A publication prints it.
    private_environment = models.TextField(blank=True, db_default="")  # Hosts and accounts, for members only.
    version = models.TextField(blank=True, db_default="")  # Of the component, as it ran.
    preconditions_shown = ArrayField(models.TextField(), db_default=[])
    not_checked = models.TextField()
    notes = models.TextField(blank=True)
    artifacts = models.JSONField(default=list)  # `findings.unknowns.artifacts.Artifact`
    cautions = ArrayField(models.TextField(), default=list)

    class Meta:
        constraints = [one_of("outcome", ProbeVerdict), one_of("evidence_class", EvidenceClass)]
        triggers = append_only()
