"""Celery's tasks that concern the data folder."""

from celery import shared_task

from reviewapp.backups import automatic


@shared_task
def expire_backups() -> None:
    automatic.expire_backups()
