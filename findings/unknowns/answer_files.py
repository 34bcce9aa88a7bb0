"""The files that an answer rests on."""

from collections.abc import Sequence

from findings.errors import ChangedMeanwhile, Refused
from findings.ledger.answer_data import AnswerData, AnswerFile
from findings.source.pinned_tree import PinnedTree
from findings.unknowns.detail import UnknownDetail
from findings.unknowns.source_trees import SourceTrees, named_files
from verifier import limits
from verifier.text import shorten, storable
from verifier.vocabulary import UnknownType

MAX_FILES = 100


def default_files(detail: UnknownDetail, tree: PinnedTree | None) -> list[str]:
    """Those of its outdated answer, or else those that it names. Another system's behaviour rests on no file here."""
    unknown = detail.unknown
    if tree is None:
        return []
    if unknown.outdated:
        return [file.path for file in detail.rests_on.files if file.path in tree.hashes]
    named = [] if unknown.type == UnknownType.OUTSIDE_BOUNDARY else named_files(unknown)
    return list(dict.fromkeys(filter(None, map(tree.find, named))))


class FileChoice:
    """What a person said that their answer rests on. One serves all the unknowns of a bulk answer."""

    def __init__(self, paths: Sequence[str] = (), *, with_defaults: bool = True, seen_run: int | None = None) -> None:
        """`seen_run` is the latest run that the person's page knew of."""
        self._paths, self._with_defaults, self._seen_run = paths, with_defaults, seen_run
        self._trees: dict[int | None, SourceTrees] = {}

    def pinned_for(self, detail: UnknownDetail) -> AnswerData:
        if len(self._paths) > MAX_FILES:
            raise Refused(f"An answer may name {MAX_FILES} files.")
        tree = self._tree(detail, None)
        defaults = default_files(detail, tree) if self._with_defaults else []
        paths = dict.fromkeys([*defaults, *(_found(tree, each) for each in self._paths)])
        if not (tree and paths):
            return AnswerData()
        seen = self._tree(detail, self._seen_run) or tree
        changed = (path for path in paths if seen.run != tree.run and seen.hashes.get(path) != tree.hashes[path])
        if first := next(changed, ""):
            raise ChangedMeanwhile(f"{first} has changed since you opened this, so nothing was stored. Read it again.")
        return AnswerData(tuple(AnswerFile(path, tree.hashes[path]) for path in paths), tree.run.pk)

    def _tree(self, detail: UnknownDetail, up_to_run: int | None) -> PinnedTree | None:
        trees = self._trees.setdefault(up_to_run, SourceTrees(detail.access.project, up_to_run))
        return trees.of(detail.unknown)


def _found(tree: PinnedTree | None, given: str) -> str:
    if tree and (path := tree.find(given)):
        return path
    name = shorten(storable(given), limits.NAME_CHARACTERS)
    raise Refused(f"{name} is not in the pinned source. Write its whole path, or leave it out.")
