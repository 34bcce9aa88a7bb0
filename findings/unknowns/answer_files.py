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
    """Those of its outdated answer, or else those that it names."""
    if tree is None:
        return []
    earlier = detail.rests_on if detail.unknown.outdated else None
    named = [*(file.path for file in earlier.files), *earlier.missing] if earlier else _named_here(detail)
    return list(dict.fromkeys(filter(None, map(tree.find, named))))


def _named_here(detail: UnknownDetail) -> list[str]:
    """Another system's behaviour rests on no file here."""
    return [] if detail.unknown.type == UnknownType.OUTSIDE_BOUNDARY else named_files(detail.unknown)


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
        if not tree:
            return AnswerData()
        seen = self._tree(detail, self._seen_run) or tree
        read = [*paths, *(default_files(detail, seen) if self._with_defaults else [])] if seen.run != tree.run else []
        if first := next((path for path in read if seen.hashes.get(path) != tree.hashes.get(path)), ""):
            raise ChangedMeanwhile(f"{first} has changed since you opened this, so nothing was stored. Read it again.")
        files = tuple(AnswerFile(path, tree.hashes[path]) for path in paths)
        missing = tuple(each for each in _named_here(detail) if not tree.find(each))
        return AnswerData(files, tree.run.pk, missing) if files or missing else AnswerData()

    def _tree(self, detail: UnknownDetail, up_to_run: int | None) -> PinnedTree | None:
        trees = self._trees.setdefault(up_to_run, SourceTrees(detail.access.project, up_to_run))
        return trees.of(detail.unknown)


def _found(tree: PinnedTree | None, given: str) -> str:
    if tree and (path := tree.find(given)):
        return path
    name = shorten(storable(given), limits.NAME_CHARACTERS)
    raise Refused(f"{name} is not in the pinned source. Write its whole path, or leave it out.")
