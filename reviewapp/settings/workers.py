"""Celery's workers."""

# Job rows are the record, so the broker holds nothing that matters and no result is kept.
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "upkeep"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_MAX_MEMORY_PER_CHILD = 400_000  # KiB, checked between tasks.
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
