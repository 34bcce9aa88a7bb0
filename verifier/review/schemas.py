"""The JSON schemas of a model's answers: the run file's own objects."""

from collections.abc import Iterable
from typing import Any

from verifier.vocabulary import FailedGate, Role, Severity, UnknownType, Verdict

Schema = dict[str, Any]

OUTCOMES = ("clean", "findings", "needs_context")


def _object(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _one_of(words: Iterable[str]) -> Schema:
    return {"type": "string", "enum": [str(word) for word in words]}


_TEXT, _INTEGER, _NUMBER = ({"type": name} for name in ("string", "integer", "number"))
_EXHIBIT = _object(role=_one_of(Role), path=_TEXT, start_line=_INTEGER, end_line=_INTEGER, excerpt=_TEXT, note=_TEXT)
_DISCOVERY = _object(
    id=_TEXT,
    title=_TEXT,
    rule=_TEXT,
    cwe=_list(_INTEGER),
    claim=_TEXT,
    exhibits=_list(_EXHIBIT),
    preconditions=_list(_TEXT),
    severity=_one_of(Severity),
    confidence=_NUMBER,
)
_UNKNOWN = _object(
    type=_one_of(UnknownType),
    assertion=_TEXT,
    consumer=_TEXT,
    discovery=_TEXT,
    severity=_one_of(Severity),
    hints=_list(_TEXT),
)

REVIEW = _object(
    outcome=_one_of(OUTCOMES),
    confidence=_NUMBER,
    context_complete={"type": "boolean"},
    discoveries=_list(_DISCOVERY),
    unknowns=_list(_UNKNOWN),
    hints=_list(_TEXT),
)
REFUTATION = _object(**REVIEW["properties"], evidence=_list(_EXHIBIT))
VERDICTS = _object(
    verdicts=_list(
        _object(
            discovery=_TEXT,
            rationale=_TEXT,
            gate=_one_of([*(gate for gate in FailedGate if gate is not FailedGate.DUPLICATE), "none"]),
            verdict=_one_of(Verdict),
            severity=_one_of(Severity),
            confidence=_NUMBER,
            missing_preconditions=_list(_TEXT),
        )
    )
)
