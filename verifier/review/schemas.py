"""The JSON schemas of a model's answers: the run file's own objects."""

from verifier.passes.json_schema import BOOLEAN, INTEGER, NUMBER, STRING, array_of, object_of, one_of
from verifier.vocabulary import FailedGate, Role, Severity, UnknownType, Verdict

OUTCOMES = ("clean", "findings", "needs_context")


_EXHIBIT = object_of(role=one_of(Role), path=STRING, start_line=INTEGER, end_line=INTEGER, excerpt=STRING, note=STRING)
_DISCOVERY = object_of(
    id=STRING,
    title=STRING,
    rule=STRING,
    cwe=array_of(INTEGER),
    claim=STRING,
    exhibits=array_of(_EXHIBIT),
    preconditions=array_of(STRING),
    severity=one_of(Severity),
    confidence=NUMBER,
)
_UNKNOWN = object_of(
    type=one_of(UnknownType),
    assertion=STRING,
    consumer=STRING,
    discovery=STRING,
    severity=one_of(Severity),
    hints=array_of(STRING),
)

REVIEW = object_of(
    outcome=one_of(OUTCOMES),
    confidence=NUMBER,
    context_complete=BOOLEAN,
    discoveries=array_of(_DISCOVERY),
    unknowns=array_of(_UNKNOWN),
    hints=array_of(STRING),
)
REFUTATION = object_of(**REVIEW["properties"], evidence=array_of(_EXHIBIT))
VERDICTS = object_of(
    verdicts=array_of(
        object_of(
            discovery=STRING,
            rationale=STRING,
            gate=one_of([*(gate for gate in FailedGate if gate is not FailedGate.DUPLICATE), "none"]),
            verdict=one_of(Verdict),
            severity=one_of(Severity),
            confidence=NUMBER,
            missing_preconditions=array_of(STRING),
        )
    )
)
