"""What differs between kinds of findings. Importing, presence and the gate ask a subject, and assume nothing."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from verifier.exhibit_placement import PlacedExhibit
from verifier.presence import AbsenceReason, MissingFinding, Rescan
from verifier.recognition.identity import Identity
from verifier.recognition.line_hashes import KeyedHasher
from verifier.report import Discovery
from verifier.vocabulary import SubjectName


class NoEvidence(NamedTuple):
    problem: str
    remedy: str


class Subject(ABC):
    name: ClassVar[SubjectName]

    @abstractmethod
    def identify(
        self,
        discovery: Discovery,
        exhibits: Sequence[PlacedExhibit],
        hasher: KeyedHasher,
        directives: Mapping[str, str],
        *,
        trust_fingerprint: bool,
    ) -> Identity:
        """`directives` has the hash of each cited file's, by path. The identity's `kind` must name this subject."""

    @abstractmethod
    def match(self, known: Mapping[int, Identity], found: Sequence[Identity], rescan: Rescan) -> dict[int, int]:
        """Which of a run's discoveries are known findings: their ids, by position in `found`."""

    @abstractmethod
    def judge(
        self, missing: Sequence[MissingFinding], rescan: Rescan, settled: Iterable[Identity]
    ) -> Sequence[AbsenceReason | None]:
        """For each known finding that a run leaves out: why it is gone or unreported, or None if that says nothing."""

    @abstractmethod
    def without_evidence(self, exhibits: Sequence[PlacedExhibit], *, was_read: bool) -> NoEvidence | None:
        """Why it cannot be published on these exhibits. `was_read`: a person promoted it with them in view."""

    @abstractmethod
    def lacks(self, exhibits: Iterable[PlacedExhibit], root: str = "") -> list[str]:
        """Describes each exhibit that it needs to be read without other findings. A refused one does not count."""
