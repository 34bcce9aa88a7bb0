"""Which pinned source an unknown is about: the latest state of the tree in which it was raised."""

from django.db.models import Q

from findings.importing.later_trees import follows
from findings.models import Project, Unknown
from findings.source.pinned_tree import PinnedTree

_MAX_CANDIDATES = 10


class SourceTrees:
    """Share one among many unknowns, so that each list of files is read once."""

    def __init__(self, project: Project, up_to_run: int | None = None) -> None:
        self._project = project
        self._runs = project.runs.filter(Q(pk__lte=up_to_run) if up_to_run else Q(), source__isnull=False)
        self._latest: dict[tuple[str | None, str], list[PinnedTree]] = {}
        self._followed: dict[int, PinnedTree] = {}

    def of(self, unknown: Unknown) -> PinnedTree | None:
        """A question that no run with source raised is about the latest tree that has its file."""
        origin = unknown.run or unknown.finding
        on_branch = all(each.branch for each in (unknown.run, unknown.finding) if each)
        trees = self._latest_trees(origin.scope, origin.branch * on_branch) if origin else self._latest_trees(None, "")
        home = next((each for each in trees if origin and each.run.tool == origin.tool), None)
        if home is None:
            holding = (each for each in trees[:_MAX_CANDIDATES] if any(map(each.find, named_files(unknown))))
            home = next(holding, trees[0] if trees else None)
        if home and home.run.pk not in self._followed:
            self._followed[home.run.pk] = _latest_state(home, trees)
        return self._followed[home.run.pk] if home else None

    def _latest_trees(self, scope: str | None, branch: str) -> list[PinnedTree]:
        """Of each tool and scope, the newest first."""
        if (scope, branch) not in self._latest:
            runs = self._runs.filter(Q() if scope is None else Q(scope=scope), branch=branch)
            latest = runs.order_by("tool", "scope", "-scanned_at", "-id").distinct("tool", "scope").values("id")
            found = self._project.runs.filter(pk__in=latest).select_related("source").order_by("-scanned_at", "-id")
            self._latest[scope, branch] = list(map(PinnedTree, found))
        return self._latest[scope, branch]


def _latest_state(home: PinnedTree, trees: list[PinnedTree]) -> PinnedTree:
    """Another tool may have scanned the same tree since."""
    for other in trees:
        if other.source.digest != home.source.digest and follows(other, home):
            home = other
    return home


def own_file(unknown: Unknown) -> str:
    return unknown.path or (unknown.finding.path if unknown.finding else "")


def named_files(unknown: Unknown) -> list[str]:
    """Its own file, and those that it asks for, as it names them."""
    return [each for each in (own_file(unknown), *unknown.hints) if each]
