"""The Celery application, which workers and the scheduler load."""

import os

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.settings.live")

app = Celery("proofdesk")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


@signals.setup_logging.connect
def _keep_djangos_logging(**_: object) -> None:
    """While anything listens to this signal, Celery adds no handlers of its own."""
