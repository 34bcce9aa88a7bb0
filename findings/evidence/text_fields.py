"""Where a value holds free text. A purge rewrites only that, never a path, a state or a digest."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from verifier.recognition.line_hashes import Mark
from verifier.vocabulary import Word

# Columns, JSON keys and fields of a report, by name.
PROSE = frozenset(
    {"text", "before", "after", "excerpt", "quote", "hint", "note"}
    | {"title", "claim", "search", "preconditions", "cautions", "flags", "help", "warnings", "detail", "error"}
    | {"rationale", "missing_preconditions", "assertion", "answer", "reason", "summary"}
    | {"environment", "not_checked", "notes", "why"}
)


def rewritten(value: Any, change: Callable[[str], str], name: str = "") -> Any:
    """A copy of a report's part or a column's value, with `change` applied to its free text."""
    if isinstance(value, Word | Mark):
        return value
    if isinstance(value, str):
        return change(value) if name in PROSE else value
    if isinstance(value, Struct):
        return replace(value, **{key: rewritten(getattr(value, key), change, key) for key in value.__struct_fields__})
    if isinstance(value, dict):
        return {key: rewritten(each, change, key) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(rewritten(each, change, name) for each in value)
    return value
