"""Masks and shortens a model's answer for storage. Passes read only this form, so a cached answer reads the same."""

import math
from collections.abc import Sequence

from verifier import limits
from verifier.anchoring import is_too_wide
from verifier.json_value import Json
from verifier.masking.redaction import redact
from verifier.passes.json_schema import JsonSchema
from verifier.readers import loose
from verifier.source_text import normalise
from verifier.text import storable


def trim_answer(value: Json, schema: JsonSchema, secrets: Sequence[str] = ()) -> Json:
    """Only the schema's fields, with secrets masked, and no text longer than an exhibit may be."""
    if schema["type"] == "array" and value is not None:
        return [trim_answer(item, schema["items"], secrets) for item in loose.sequence(value)]
    if type(value) is dict:
        fields = schema.get("properties", {})
        return {name: trim_answer(item, fields[name], secrets) for name, item in value.items() if name in fields}
    if type(value) is list:  # A quote sent as a list of lines.
        value = "\n".join(map(loose.text, value))
    if type(value) is str:
        return _cut_to_quote_limit(redact(storable(value), secrets))
    return None if type(value) is float and not math.isfinite(value) else value


def _cut_to_quote_limit(text: str) -> str:
    """What is cut stays just over the limit, so that anchoring still refuses it as too wide."""
    normalised = normalise(text)
    if not is_too_wide(normalised):
        return text
    return "\n".join(normalised.split("\n")[: limits.QUOTE_LINES])[: limits.QUOTE_CHARACTERS] + "\n…"
