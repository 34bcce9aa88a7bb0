"""Sends a task to Celery."""

from django.conf import settings
from django.utils.module_loading import import_string


def send_task(name: str, *arguments: int, **options: object) -> None:
    """Celery is loaded only here, as most commands never send a task."""
    app = import_string(settings.PROOFDESK_CELERY_APP)
    app.send_task(f"findings.tasks.{name}", arguments, retry=False, ignore_result=True, **options)
