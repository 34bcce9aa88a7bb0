from datetime import date
from typing import NamedTuple

from verifier.json_value import Json
from verifier.readers import loose
from verifier.vocabulary import OldOutcome


class Decided(NamedTuple):
    ref: str  # Its id in that product.
    outcome: OldOutcome
    title: str
    author: str = ""
    on: date | None = None
    reason: str = ""
    expires_on: date | None = None
    # What it is about.
    tool: str = ""
    rule: str = ""
    path: str = ""
    line: int | None = None
    package: str = ""
    advisories: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    parameter: str = ""

    @property
    def place(self) -> str:
        file = f"{self.path}:{self.line}" if self.path and self.line else self.path
        return " ".join(filter(None, (self.package, file, *self.addresses[:1])))


class DecisionFile(NamedTuple):
    product: str
    decisions: list[Decided]
    undecided: int  # Findings that are open, fixed or duplicates there. Scans and identity settle those here.
    warnings: tuple[str, ...] = ()


def day_of(value: Json) -> date | None:
    return moment.date() if (moment := loose.moment(value)) else None
