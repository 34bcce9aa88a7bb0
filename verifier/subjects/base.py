"""What differs between kinds of findings. Importing, presence and the gate ask a subject, and assume nothing."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from verifier.exhibit_placement import PlacedExhibit
from verifier.presence import AbsenceReason, MissingFinding, Rescan
from verifier.recognition.identity import Identity
from verifier.recognition.line_hashes import KeyedHasher
from verifier.report import Details, Discovery
from verifier.sources import Source
from verifier.vocabulary import SubjectName


class NoEvidence(NamedTuple):
    problem: str
    remedy: str


class ToldSecrets(NamedTuple):
    everywhere: Sequence[str] = ()  # Masked throughout the project.
    here: Sequence[str] = ()  # Masked in the claim, and in the files that it cites.


class Subject(ABC):
    name: ClassVar[SubjectName]
    # A decision holds for the lines that the tool cited, and lapses when they change.
    rests_on_lines: ClassVar[bool] = True
    shared_by_tools: ClassVar[bool] = False  # Findings of two tools that share a key are one.
    revocable: ClassVar[bool] = False  # No run can close it. A person does, by recording that it was revoked.

    def prepare(self, discoveries: list[Discovery], source: Source | None) -> list[Discovery]:
        """A run's discoveries of this kind, after their paths were mapped: with exhibits found and repeats joined."""
        return discoveries

    def secrets(self, details: Details) -> ToldSecrets | None:
        """The secrets that the details give away. None: they must be guessed from the claim."""
        return None

    def masked(self, details: Details, mask: Callable[[str], str]) -> Details:
        """The details as they may be stored."""
        return details

    def adopt(self, stored: Discovery, identity: Identity, tool: str, hasher: KeyedHasher) -> Identity | None:
        """The identity under this subject of a claim that was stored as code. None if it is of another kind."""
        return None

    def search_words(self, details: Details) -> Sequence[str]:
        """By which the queue's search finds it, beside its claim."""
        return ()

    def facts(self, details: Details) -> list[tuple[str, str]]:
        """Labelled values for an advisory, or a terminal."""
        return []

    def transcripts(self, details: Details) -> list[tuple[str, str]]:
        """Labelled texts that are shown as the tool recorded them."""
        return []

    def rests_on(self, details: Details, exhibits: Sequence[PlacedExhibit]) -> str:
        """Says what Proofdesk checked, and what is only the tool's word. Empty where each exhibit says so itself."""
        return ""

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
