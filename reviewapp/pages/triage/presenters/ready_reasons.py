"""The buttons that reject a finding in one press."""

from itertools import zip_longest
from typing import NamedTuple

from findings.models import Project
from findings.screen_words import plain
from findings.triage.stock_reasons import StockReason, stock_reasons
from verifier.text import one_line, shorten

_STOCK_KEYS = "7890"  # The categories have 1 to 6, and a letter begins a typed reason.
_LABEL_CHARACTERS = 60


class ReadyReason(NamedTuple):
    key: str
    label: str
    title: str
    value: str  # The words themselves, so that what is stored is what the page showed.


def ready_reasons(project: Project, last: StockReason | None = None) -> list[ReadyReason]:
    stock = stock_reasons(project)
    buttons = [_button(key, each) for key, each in zip_longest(_STOCK_KEYS[: len(stock)], stock)]
    if last:  # What was typed after a stock reason was about that one finding.
        last = next(
            (StockReason(last.gate, each.reason) for each in stock if last.reason.startswith(f"{each.reason}\n\n")),
            last,
        )
    return [_button("=", last, "Same as last: "), *buttons] if last else buttons


def _button(key: str | None, each: StockReason, prefix: str = "") -> ReadyReason:
    label = prefix + shorten(one_line(each.reason), _LABEL_CHARACTERS)
    return ReadyReason(key or "", label, f"Reject as “{plain(each.gate)}”", f"{each.gate}:{each.reason}")
