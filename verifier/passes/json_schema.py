"""Builds the JSON schemas that a model's answers must fit. Key order is part of the prompt."""

from collections.abc import Iterable
from typing import NotRequired, TypedDict


class JsonSchema(TypedDict):
    type: str
    properties: NotRequired[dict[str, "JsonSchema"]]
    required: NotRequired[list[str]]
    additionalProperties: NotRequired[bool]
    items: NotRequired["JsonSchema"]
    enum: NotRequired[list[str]]


STRING: JsonSchema = {"type": "string"}
INTEGER: JsonSchema = {"type": "integer"}
NUMBER: JsonSchema = {"type": "number"}
BOOLEAN: JsonSchema = {"type": "boolean"}


def object_of(**fields: JsonSchema) -> JsonSchema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def array_of(items: JsonSchema) -> JsonSchema:
    return {"type": "array", "items": items}


def one_of(words: Iterable[str]) -> JsonSchema:
    return {"type": "string", "enum": [str(word) for word in words]}
