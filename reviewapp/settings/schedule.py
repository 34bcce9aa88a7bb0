"""What Celery beat sends, and how often, in seconds."""

CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "findings.tasks.sweep", "schedule": 15, "options": {"expires": 15}},
    "tick": {"task": "findings.tasks.tick", "schedule": 300, "options": {"expires": 300}},
    "expire uploads": {"task": "findings.tasks.expire_uploads", "schedule": 3600},
    "expire responses": {"task": "findings.tasks.expire_responses", "schedule": 3600},
    "expire backups": {"task": "reviewapp.tasks.expire_backups", "schedule": 3600},
}
