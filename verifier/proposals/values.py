"""What the proposing and ratifying models are given, and what they return."""

from dataclasses import dataclass, field
from datetime import date

from msgspec import Struct

from verifier.proposals.vocabulary import ProposalRejectionReason
from verifier.vocabulary import Independence, Severity

ROUNDS = 2  # One new proposal follows a rejection; then it goes to a person.


class Passage(Struct, frozen=True):
    """Redacted text that a proposal may cite."""

    name: str  # What the model calls it: `claim`, `rule`, `E1`.
    place: str  # What a person calls it: `sink app/run.php:15`.
    text: str


class ProposalSubject(Struct, frozen=True, kw_only=True):
    """A promoted finding, as both models see it."""

    severity: Severity
    ceiling: Severity  # The band of its CVSS score; without a score, its severity.
    vector: str = ""
    component: str = ""
    version: str = ""
    dependency: bool = False
    today: date
    kev_due: date | None = None
    latest: dict[Severity, date | None]  # The last deadline that the project allows, by severity.
    passages: tuple[Passage, ...]


class Citation(Struct, frozen=True):
    place: str
    quote: str
    found: bool  # The passage holds it.


class ProposedFix(Struct, frozen=True, kw_only=True):
    severity: Severity
    due_on: date | None
    fix: str
    fix_version: str = ""
    rationale: str = ""
    citations: tuple[Citation, ...] = ()
    model: str = ""
    prompt: str = ""
    tokens: int = 0


class ProposalVerdict(Struct, frozen=True, kw_only=True):
    reasons: tuple[ProposalRejectionReason, ...]  # Empty if it was ratified.
    rationale: str
    by_code: bool = False
    model: str = ""
    prompt: str = ""
    independence: Independence = Independence.UNKNOWN
    tokens: int = 0


@dataclass(eq=False)
class ProposalAttempt:
    """One finding's rounds so far. An interrupted attempt resumes where it stopped."""

    subject: ProposalSubject
    proposals: list[ProposedFix] = field(default_factory=list)
    verdicts: list[ProposalVerdict] = field(default_factory=list)
    failure: str = ""  # Why a question about it has no answer.

    @property
    def ratified(self) -> bool:
        return bool(self.verdicts) and not self.verdicts[-1].reasons

    @property
    def settled(self) -> bool:
        return self.ratified or len(self.verdicts) >= ROUNDS

    @property
    def awaits_verdict(self) -> bool:
        return not self.failure and len(self.proposals) > len(self.verdicts)

    @property
    def awaits_proposal(self) -> bool:
        return not (self.failure or self.settled or self.awaits_verdict)
