from django.db import models

from findings.models.projects import Project


class Vendor(models.Model):
    """Who makes a component, and where they take reports."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="vendors", db_index=False)
    component = models.TextField(blank=True)  # As advisories name it. Empty: for those that name none.
    name = models.TextField(blank=True)
    contact = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "component"], name="one_vendor_each")]
