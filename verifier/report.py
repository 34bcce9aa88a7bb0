"""What a tool claims, before anything is checked. Every reader and every review made here ends in a `Run`."""

from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct

from verifier.vocabulary import (
    BlockKind,
    FailedGate,
    FileRole,
    GapKind,
    Role,
    RunStatus,
    Severity,
    UnknownType,
    Verdict,
)


class Lines(NamedTuple):
    """Counted from 1, both ends included."""

    start: int
    end: int

    def overlaps(self, other: "Lines") -> bool:
        return self.start <= other.end and other.start <= self.end

    def __str__(self) -> str:
        return str(self.start) if self.start == self.end else f"{self.start}-{self.end}"


class Span(NamedTuple):
    """A place given by offset instead of by line."""

    offset: int
    length: int
    in_bytes: bool = False


class Columns(NamedTuple):
    """Counted from 1, on the first and on the last of an exhibit's lines. The end is not included."""

    start: int
    end: int | None = None  # None: the end of the line.


WRITTEN_FORMAT = "written reports"  # It names their tool too.
NOT_SENT = "not-sent"  # Stands in for the hash of a file that a model cited but was not sent. It matches no file.
HASH_LOST = "hash-lost"  # Stands in for the hash of a file that may have changed since the tool counted its lines.


class Offer(Enum):
    """How plainly a written report says that a block or a place is the source's."""

    CLEAR = auto()  # It is an exhibit, whatever the source holds.
    UNCLEAR = auto()  # It is one if the source holds it, or something very like it.
    NONE = auto()  # It is one only if the source holds it.


class Citation(Struct, frozen=True, gc=False):
    """Where and how a written report brings up an exhibit."""

    line: int  # In the claim. For a quote: the first line of its block.
    offer: Offer = Offer.CLEAR
    repository: str = ""  # Of a link, as `owner/name`.
    revision: str = ""  # Of a link: a commit, tag or branch.
    lead: str = ""  # The words that introduce a quote.


class Exhibit(Struct, frozen=True, gc=False):
    role: Role
    path: str
    lines: Lines | None = None
    quote: str = ""
    note: str = ""
    span: Span | None = None
    sha256: str = ""  # The file's hash, where the report states it beside the exhibit.
    columns: Columns | None = None
    citation: Citation | None = None
    doubt: str = ""  # Why it cannot be checked against this source.


class Component(Struct, frozen=True, gc=False):
    name: str
    type: str = ""
    version: str = ""


class Rule(Struct, frozen=True, gc=False):
    id: str
    name: str = ""
    help: str = ""
    url: str = ""


class Block(Struct, frozen=True, gc=False):
    """A code block of a written report."""

    kind: BlockKind
    lines: Lines  # In the claim, with its fences.


class Writing(Struct, frozen=True, kw_only=True, gc=False, tag="written", tag_field="kind"):
    """What a written report has beyond a tool's result. Its whole text is the claim."""

    origin: str  # The file's name.
    reporter: str = ""
    severity_stated: bool = True
    vector: str = ""  # The CVSS vector that it claims.
    blocks: tuple[Block, ...] = ()


# What only one kind of claim has. Its tag is the key of that kind's rules in `verifier.subjects.SUBJECTS`.
Details = Writing


class Discovery(Struct, frozen=True, kw_only=True, gc=False):
    id: str  # Unique in its run; verdicts and unknowns refer to it.
    title: str
    rule: str = ""
    claim: str = ""
    severity: Severity = Severity.MEDIUM
    confidence: float | None = None
    cwe: tuple[int, ...] = ()
    cve: str = ""
    root: str = ""  # The file under review.
    component: Component | None = None
    preconditions: tuple[str, ...] = ()
    exhibits: tuple[Exhibit, ...] = ()
    suppressed: bool = False
    fingerprint: str = ""  # The tool's own.
    flags: tuple[str, ...] = ()  # Cautions for the reviewer, such as source text that addresses a model.
    details: Details | None = None  # None: a tool's claim about code.


class Opinion(Struct, frozen=True, kw_only=True, gc=False):
    """A verifier's answer on one discovery."""

    discovery: str
    verdict: Verdict
    severity: Severity | None = None
    confidence: float | None = None
    rationale: str = ""
    missing_preconditions: tuple[str, ...] = ()
    gate: FailedGate | None = None


class VerificationPass(Struct, frozen=True, kw_only=True):
    name: str
    model: str = ""
    opinions: tuple[Opinion, ...] = ()
    # The ids of the discoveries that it must answer for. None means the whole run.
    asked: tuple[str, ...] | None = None
    prompt: str = ""  # The prompt's version.


class Unknown(Struct, frozen=True, kw_only=True, gc=False):
    type: UnknownType
    assertion: str
    consumer: str = ""
    discovery: str = ""
    path: str = ""
    severity: Severity | None = None
    hints: tuple[str, ...] = ()  # Files that it asks for.
    missing_preconditions: tuple[str, ...] = ()
    component: str = ""


class Gap(Struct, frozen=True, gc=False):
    path: str  # A file, a folder with a closing slash, or a pattern.
    kind: GapKind
    detail: str = ""


class Examined(Struct, frozen=True, gc=False):
    """One question asked of one file. A file that was in several bundles is listed once for each."""

    path: str
    sha256: str = ""
    size: int | None = None
    role: FileRole = FileRole.ROOT
    silenced: int = 0  # Results that the tool left out for a comment, where it counts them.


class Tool(Struct, frozen=True):
    name: str
    version: str = ""
    model: str = ""
    prompt: str = ""  # The prompt's version.
    rewords: bool = False  # Made by a model, even if the report does not say which.

    @property
    def is_model(self) -> bool:
        """A model writes its claims, so the same flaw may come in other words each time."""
        return self.rewords or bool(self.model)


class Run(Struct, frozen=True, kw_only=True):
    tool: Tool
    format: str
    status: RunStatus  # From an `Account`.
    scope: str = ""
    branch: str = ""
    revision: str = ""  # The commit that the report says was scanned.
    scanned_at: datetime | None = None
    scanned_in: str = ""  # The tool's working directory. It only helps to map paths, and is not stored.
    discoveries: tuple[Discovery, ...] = ()
    rules: tuple[Rule, ...] = ()
    rules_off: tuple[str, ...] = ()  # The ids of rules that the report says were switched off.
    verifications: tuple[VerificationPass, ...] = ()
    unknowns: tuple[Unknown, ...] = ()
    gaps: tuple[Gap, ...] = ()
    files: tuple[Examined, ...] | None = None  # None: the report does not state its coverage.
    tokens: int | None = None
    verbatim: bool = False  # A review made here was told to quote so, and an edited quote is refused.
    warnings: tuple[str, ...] = ()
    # Titles and claims of which 0.1.0 read only a part, each with that part. Only recognition uses them.
    former_texts: tuple[tuple[str, str], ...] = ()


class Report(Struct, frozen=True):
    """One run for each tool and scope."""

    name: str
    sha256: str
    runs: tuple[Run, ...]
