"""Masks a model's answer for storage. Passes read only this form, so a cached answer reads the same.

The model's own words stay whole. Only source is cut, since the database holds no more of it than an excerpt.
"""

import math
import re
from collections.abc import Sequence
from itertools import groupby

from verifier import limits
from verifier.anchoring import is_too_wide
from verifier.json_value import Json
from verifier.masking.redaction import redact
from verifier.passes.json_schema import JsonSchema
from verifier.readers import loose
from verifier.source_text import normalise
from verifier.text import storable

_QUOTES = ("excerpt", "quote")
_CUT = "\n…"
_LEFT_OUT = "\n[The rest of this copy of the source is left out.]"
_LINE_NUMBER = re.compile(r"^\d+\|")


def trim_answer(value: Json, schema: JsonSchema, material: str, secrets: Sequence[str] = (), field: str = "") -> Json:
    """Only the schema's fields, with secrets masked. `material` is what the model was sent."""
    if schema["type"] == "array" and value is not None:
        return [trim_answer(item, schema["items"], material, secrets) for item in loose.sequence(value)]
    if type(value) is dict:
        fields = schema.get("properties", {})
        return {
            name: trim_answer(item, fields[name], material, secrets, name)
            for name, item in value.items()
            if name in fields
        }
    if type(value) is list:  # A quote sent as a list of lines.
        value = "\n".join(map(loose.text, value))
    if type(value) is str:
        text = redact(storable(value), secrets)
        return _cut_to_quote_limit(text, _CUT) if field in _QUOTES else _without_long_copies(text, material)
    return None if type(value) is float and not math.isfinite(value) else value


def has_cut_words(value: Json) -> bool:
    """0.1.0 cut every text of an answer as if it were a quote. Such an answer is not worth reusing."""
    if type(value) is dict:
        return any(has_cut_words(item) for name, item in value.items() if name not in _QUOTES)
    if type(value) is list:
        return any(map(has_cut_words, value))
    return type(value) is str and value.endswith(_CUT) and is_too_wide(value)


def _without_long_copies(text: str, material: str) -> str:
    if not is_too_wide(text):
        return text
    sent = {"", *map(_code, material.split("\n"))}
    stretches = groupby(text.split("\n"), lambda line: _code(line) in sent)
    return "\n".join(
        _cut_to_quote_limit("\n".join(lines), _LEFT_OUT) if copied else "\n".join(lines) for copied, lines in stretches
    )


def _code(line: str) -> str:
    return " ".join(_LINE_NUMBER.sub("", line).split())


def _cut_to_quote_limit(text: str, mark: str) -> str:
    """What is cut stays just over the limit, so that anchoring still refuses it as too wide."""
    normalised = normalise(text)
    if not is_too_wide(normalised):
        return text
    return "\n".join(normalised.split("\n")[: limits.QUOTE_LINES])[: limits.QUOTE_CHARACTERS] + mark
