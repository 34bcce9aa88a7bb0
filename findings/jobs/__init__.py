"""Slow work: a job row, sent to Celery after commit. A sweep sends again what was lost."""
