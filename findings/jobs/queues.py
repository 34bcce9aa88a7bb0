from enum import StrEnum


class JobQueue(StrEnum):
    """Apart, so that hours of model calls never stand before an import."""

    IMPORTS = "imports"
    MODELS = "models"
    UPKEEP = "upkeep"
