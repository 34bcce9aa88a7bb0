"""What an unknown's events hold about the files that an answer rests on."""

from datetime import date

from msgspec import Struct

from findings.ledger.event_data import EventData


class AnswerFile(Struct, frozen=True):
    path: str
    sha256: str


class AnswerData(EventData, frozen=True):
    """Empty for an answer that rests on no file, as all of release 0.1.0 do."""

    files: tuple[AnswerFile, ...] = ()
    run: int | None = None  # The run that pinned them.
    missing: tuple[str, ...] = ()  # Files that the question names and that source lacked.


class OutdatedAnswerData(EventData, frozen=True):
    """Of a run's reopening of an answered unknown."""

    answer: int  # The id of the answer's event.
    assignee: int | None  # This and the next are as they were before, for when the run is set aside.
    due_on: date | None
