"""What runtime tests say of a finding, for the gate and the publication."""

from datetime import datetime

from msgspec import Struct

from findings.case import Case
from verifier.vocabulary import UnknownType


class ResultNote(Struct, frozen=True, kw_only=True):
    """One recorded result, as a publication prints it."""

    outcome: str
    why: str
    evidence_class: str
    tester: str
    at: datetime
    environment: str
    not_checked: str
    cautions: tuple[str, ...] = ()  # Such as: no probes were fixed beforehand.


class RuntimeRecord(Struct, frozen=True):
    open: bool = False
    control_held: bool = False
    confirmed: bool = False  # Only a reproduced test lifts "unconfirmed".
    results: tuple[ResultNote, ...] = ()


def runtime_record(case: Case) -> RuntimeRecord:
    return RuntimeRecord(open=any(unknown.type == UnknownType.NEEDS_RUNTIME_TEST for unknown in case.open_unknowns))
