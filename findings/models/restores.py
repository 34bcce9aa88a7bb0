"""What a restore leaves for later."""

from django.db import models
from django.utils import timezone


class ReservedNumbers(models.Model):
    """Publication numbers that were given in work which a restore undid. By name, as it can undo a whole project."""

    slug = models.TextField(primary_key=True)  # In lower case.
    last = models.PositiveIntegerField()


class Origin(models.Model):
    """The one row of an installation that began as a restore of another one's backup."""

    at = models.DateTimeField(default=timezone.now)  # It tells this installation from the others.
    source_at = models.DateTimeField(null=True)  # The `at` of the installation that made the backup, if it had one.
    backup_at = models.DateTimeField()  # When the latest backup from there was made.
    digests = models.JSONField()  # Of the access in that backup, which shows what was changed here since.
