from django.db import models

from findings.models.findings import Finding


class Disclosure(models.Model):
    """What happens around an advisory, and goes on after it is frozen. Each change is also an event."""

    finding = models.OneToOneField(Finding, models.PROTECT, primary_key=True, related_name="disclosure")
    sent_on = models.DateField(null=True)
    acknowledged_on = models.DateField(null=True)
    fixed_on = models.DateField(null=True)
    fixed_in = models.TextField(blank=True)  # A version.
    cve = models.TextField(blank=True)
    embargo_until = models.DateField(null=True)  # The first day on which it may be public, in UTC.
    changed_at = models.DateTimeField(null=True)
