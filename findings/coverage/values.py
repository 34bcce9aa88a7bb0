"""The values that describe coverage."""

from msgspec import Struct

from verifier.vocabulary import LabelledEnum


class FileState(LabelledEnum):
    """In order of precedence, where runs differ. The gaps come most important first."""

    EXAMINED = "examined"
    INCOMPLETE = "incomplete"  # Examined, but a file that it needs could not be found.
    BUNDLED = "bundled"  # Seen only as context for another file.
    FAILED = "failed"
    OVER_BUDGET = "over_budget"
    UNRESOLVED_HINT = "unresolved_hint"
    CHANGED = "changed"  # Examined, but not as it is now.
    UNEXAMINED = "unexamined"
    NOT_SELECTED = "not_selected"
    EXCLUDED = "excluded"
    NOT_STATED = "not_stated"  # No run says what it examined.

    @property
    def label(self) -> str:
        return _LABELS.get(self) or super().label

    @property
    def rank(self) -> int:
        return _RANKS[self]

    @property
    def reached(self) -> bool:
        return self in ("examined", "bundled", "incomplete")

    @property
    def is_gap(self) -> bool:
        return self not in ("examined", "bundled", "not_stated")


_RANKS = {state: rank for rank, state in enumerate(FileState)}
_LABELS = {
    FileState.BUNDLED: "Examined in a bundle",
    FileState.INCOMPLETE: "Examined in part",
    FileState.CHANGED: "Changed since examined",
    FileState.UNEXAMINED: "Nobody looked",
    FileState.EXCLUDED: "Left out on purpose",
}


class CoverageTotals(Struct, omit_defaults=True, gc=False):
    """The coverage of one file, or the sum over a folder."""

    states: dict[FileState, int] = {}
    questions: int = 0  # A question about a bundle counts once for each of its files.
    asked_once: int = 0  # The number of files with exactly one question.
    units: int = 0  # Entry points that had a question of their own.

    def add(self, other: "CoverageTotals") -> None:
        for state, files in other.states.items():
            self.states[state] = self.states.get(state, 0) + files
        self.questions += other.questions
        self.asked_once += other.asked_once
        self.units += other.units

    @property
    def files(self) -> int:
        return sum(self.states.values())

    @property
    def reached(self) -> int:
        return sum(files for state, files in self.states.items() if state.reached)

    @property
    def percent(self) -> int | None:
        """The share of files examined, rounded down so that 100 means all. None if no run states coverage."""
        return 100 * self.reached // self.files if self.files and FileState.NOT_STATED not in self.states else None

    @property
    def depth(self) -> float | None:
        """Separate questions for each file reached."""
        return self.questions / self.reached if self.reached else None

    @property
    def by_state(self) -> list[tuple[FileState, int]]:
        return [(state, self.states[state]) for state in FileState if state in self.states]


class FolderEntry(Struct, omit_defaults=True, gc=False):
    name: str  # A folder's name ends in a slash.
    figures: CoverageTotals
    detail: str = ""

    @property
    def is_folder(self) -> bool:
        return self.name.endswith("/")


class CoverageGap(Struct, frozen=True, omit_defaults=True, gc=False):
    """A file, folder or pattern that was not examined."""

    path: str
    state: FileState
    detail: str = ""

    @property
    def order(self) -> tuple[int, str]:
        """Most important first. A file that was examined in part goes with the unresolved hints."""
        return (FileState.UNRESOLVED_HINT if self.state is FileState.INCOMPLETE else self.state).rank, self.path


class FolderPage(Struct, frozen=True, kw_only=True):
    path: str  # With its closing slash; empty for the root.
    figures: CoverageTotals
    entries: list[FolderEntry]  # One page: folders, then files, by name.
    page: int = 1
    pages: int = 1
    gaps: list[CoverageGap]  # The most important gaps anywhere under this folder.
    gap_count: int


class Statement(LabelledEnum):
    """What a tool says of its own coverage."""

    LISTED = "listed"
    FULL = "full"
    NOT_STATED = "not_stated"
    OTHER_TREE = "other_tree"


class ToolSummary(Struct, frozen=True, kw_only=True):
    """One tool's runs on one scope."""

    tool: str
    scope: str
    run: int  # The latest, and its status.
    status: str
    statement: Statement
    reached: int | None = None
    capped: bool = False  # Its oldest runs were not read.


class CoverageOverview(Struct, frozen=True, kw_only=True):
    source: str = ""  # Empty if none is pinned: then only the files that runs name are known.
    revision: str = ""
    source_run: int | None = None
    stated: bool = False
    series: list[ToolSummary] = []


class CoverageReport(Struct, frozen=True):
    overview: CoverageOverview
    folder: FolderPage
