"""What `Event.data` holds, for each action that keeps something there. It is stored, so a new field needs a default.

Two more stand beside the values that they hold: `EvidenceChangeData` in `findings.evidence.exhibits`, and
`AdvisoryEditData` in `findings.publishing.advisory_text`.
"""

from datetime import date
from typing import Protocol, Self

from msgspec import UNSET, Struct, UnsetType, convert

from verifier.vocabulary import FailedGate, Severity


class _Stored(Protocol):
    @property
    def data(self) -> object: ...


class EventData(Struct, frozen=True):
    """Empty, for an action that keeps nothing."""

    @classmethod
    def of(cls, event: _Stored) -> Self:
        return convert(event.data, cls)


class PromoteData(EventData, frozen=True):
    severity: Severity
    bulk: bool  # The person did not have this finding's lines in view.
    merged: int | None = None  # The finding whose promotion a merge carried over.


class RejectData(EventData, frozen=True):
    gate: FailedGate


class AskData(EventData, frozen=True):
    unknown: int
    raised: bool  # The request raised that unknown; otherwise it was open already.


class ResolveData(EventData, frozen=True):
    upheld: bool
    by_owner: bool  # An owner who was party to the dispute resolved it, as nobody else could.
    of_publication: bool


class PublishData(EventData, frozen=True):
    publication: int  # Its number within the project.


class CorrectionData(PublishData, frozen=True):
    """Of a correction or a retraction."""

    correction: int


class UndoData(EventData, frozen=True):
    undoes: int  # An event's id.


class MergeData(EventData, frozen=True):
    carried: bool = False  # It changed the finding that was kept, which an undo could not take back.


class SplitData(EventData, frozen=True):
    apart: int  # The other finding's id.


class UnknownNoteData(EventData, frozen=True):
    """Of a note that repeats a step on an unknown or a runtime test."""

    unknown: int


class AssignData(EventData, frozen=True):
    with_tests: bool = False


class CommentData(EventData, frozen=True):
    """Of a comment on a finding, and of all that is said on an unknown."""

    mentions: tuple[int, ...] = ()  # Users' ids.


class VerifiedData(EventData, frozen=True):
    verification: int


class DisclosureData(EventData, frozen=True):
    """The fields that changed, as text. Empty text means that the field was cleared."""

    sent_on: str | UnsetType = UNSET
    acknowledged_on: str | UnsetType = UNSET
    fixed_on: str | UnsetType = UNSET
    fixed_in: str | UnsetType = UNSET
    cve: str | UnsetType = UNSET
    embargo_until: str | UnsetType = UNSET


class RemediationData(EventData, frozen=True):
    step: str
    cycle: int
    due_on: date | None
