"""Ready reasons for a rejection, each with its category."""

from msgspec import Struct, convert

from findings.models import Project
from verifier.vocabulary import FailedGate

MAX_STOCK_REASONS = 8
MAX_CHARACTERS = 200


class StockReason(Struct, frozen=True):
    gate: FailedGate
    reason: str


_DEFAULTS = [
    StockReason(FailedGate.SCOPE, "Test or example code."),
    StockReason(FailedGate.TRUST, "Only the operator controls this input."),
    StockReason(FailedGate.REACHABILITY, "No attacker's input gets here."),
    StockReason(FailedGate.IMPACT, "Not used for security."),
]


def stock_reasons(project: Project) -> list[StockReason]:
    return _DEFAULTS if project.stock_reasons is None else convert(project.stock_reasons, list[StockReason])
