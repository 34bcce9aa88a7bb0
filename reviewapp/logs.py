"""One JSON object for each line of the log.

An exception's text, a request's address and what libraries put in their messages can hold source or a secret. So a
line names the exception's type and where it was raised, and leaves those out.
"""

import json
import logging
import re
import traceback
from collections.abc import Mapping
from datetime import UTC, datetime

from findings.db.outages import outage_message
from verifier.masking.redaction import redact

_OWN_LOGGERS = ("findings", "reviewapp", "verifier")
_SAFE_KEYS = ("name", "id", "description")  # Of a Celery task.
_PLAIN_WORD = re.compile(r"[A-Za-z][A-Za-z ]{0,24}")
_WITHHELD = "…"


class JsonLinesFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": redact(_message(record)),
            **getattr(record, "fields", {}),
        }
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            line["route"] = f"/{match.route}"
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["trace"] = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
            if cause := outage_message(error):
                line["cause"] = cause
        return json.dumps(line)


def _message(record: logging.LogRecord) -> str:
    own = record.name.startswith(_OWN_LOGGERS)
    if not isinstance(record.msg, str) or record.name.startswith("django.security"):  # These quote the request.
        return "See the logger's name and the error."
    arguments: object
    if isinstance(record.args, Mapping):
        arguments = {key: _loggable(value, own or key in _SAFE_KEYS) for key, value in record.args.items()}
    else:
        arguments = tuple(_loggable(value, own) for value in record.args or ())
    try:
        return record.msg % arguments if arguments else record.msg
    except (TypeError, ValueError):
        return record.msg


def _loggable(value: object, trusted: bool) -> object:
    if isinstance(value, BaseException):
        return type(value).__name__
    if trusted or isinstance(value, int | float) or (isinstance(value, str) and _PLAIN_WORD.fullmatch(value)):
        return value
    return _WITHHELD
