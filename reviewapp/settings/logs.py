"""PROOFDESK_LOG is `warning`, `info` (also each request and job) or `debug` (plain text with whole tracebacks)."""

import os
from typing import Any

_wanted = os.environ.get("PROOFDESK_LOG", "").lower()
_own_level = "INFO" if _wanted in ("info", "debug") else "WARNING"

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"lines": {} if _wanted == "debug" else {"()": "reviewapp.logs.JsonLinesFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},
        "axes": {"level": "ERROR"},
        "kombu.connection": {"level": "ERROR"},
        "gunicorn.error": {"level": "WARNING", "handlers": [], "propagate": True},
        "findings": {"level": _own_level},
        "reviewapp": {"level": _own_level},
    },
}
