"""Where a value holds free text. A purge rewrites only that, never a path, a state or a digest."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from verifier.recognition.line_hashes import LocationHashes
from verifier.vocabulary import LabelledEnum

# Columns, JSON keys and fields of a report, by name.
FREE_TEXT_FIELDS = frozenset(
    {"text", "before", "after", "excerpt", "quote", "hint", "note"}
    | {"title", "claim", "search", "preconditions", "cautions", "flags", "help", "warnings", "detail", "error"}
    | {"rationale", "missing_preconditions", "assertion", "answer", "reason", "summary"}
    | {"environment", "not_checked", "notes", "why"}
)


def rewrite_free_text(value: Any, change: Callable[[str], str], name: str = "") -> Any:
    """A copy of a report's part or a column's value, with `change` applied to its free text."""
    if isinstance(value, LabelledEnum | LocationHashes):
        return value
    if isinstance(value, str):
        return change(value) if name in FREE_TEXT_FIELDS else value
    if isinstance(value, Struct):
        return replace(
            value, **{key: rewrite_free_text(getattr(value, key), change, key) for key in value.__struct_fields__}
        )
    if isinstance(value, dict):
        return {key: rewrite_free_text(each, change, key) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(rewrite_free_text(each, change, name) for each in value)
    return value
