"""The type of JSON that comes from outside: a report, a model's answer, or a file that a user wrote."""

from typing import Any, TypeAlias

Json: TypeAlias = Any  # Its shape is unknown. Read it through `readers.loose`.
