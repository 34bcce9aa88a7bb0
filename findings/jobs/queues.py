from enum import StrEnum


class JobQueue(StrEnum):
    """Separate queues, so that hours of model calls never delay an import."""

    IMPORTS = "imports"
    MODELS = "models"
    UPKEEP = "upkeep"
