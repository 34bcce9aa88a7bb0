"""Decides whether a known finding that a run leaves out is gone, or only unreported. Unchanged code is not fixed."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from verifier import limits
from verifier.recognition.identity import Identity
from verifier.recognition.line_hashes import FileHasher, KeyedHasher, heights_of
from verifier.report import Run
from verifier.sources import Source
from verifier.vocabulary import LabelledEnum, Presence, RunStatus


class AbsenceReason(LabelledEnum):
    """Why a known finding counts as gone or unreported. The values are stored."""

    REMOVED = "removed"
    CHANGED = "changed"
    NO_SOURCE = "no_source"
    RUN_PARTIAL = "run_partial"
    RUN_FAILED = "run_failed"
    UNEXAMINED = "unexamined"
    UNSEARCHED = "unsearched"
    RULE_UNUSED = "rule_unused"
    UNCHANGED = "unchanged"
    OTHER_TREE = "other_tree"
    LATE = "late"  # Only a run that arrived after a newer one reports it. The importer decides this.

    @property
    def presence(self) -> Presence:
        return Presence.GONE if self in _GONE else Presence.UNREPORTED

    @property
    def sentence(self) -> str:
        """The reason as pages and exports show it."""
        return _SENTENCES[self]

    @property
    def filter_key(self) -> str:
        """The value of the queue's `presence` filter that finds it. Similar reasons share one."""
        return _SHARED_FILTER_KEYS.get(self, self.value)


_GONE = (AbsenceReason.REMOVED, AbsenceReason.CHANGED, AbsenceReason.NO_SOURCE)
_SHARED_FILTER_KEYS = {
    AbsenceReason.RUN_PARTIAL: "incomplete",
    AbsenceReason.RUN_FAILED: "incomplete",
    AbsenceReason.UNSEARCHED: "unexamined",
}
_SENTENCES = {
    AbsenceReason.REMOVED: "Its sink's text is no longer in the source.",
    AbsenceReason.CHANGED: "The run examined its file with its rule, and a cited file has changed.",
    AbsenceReason.NO_SOURCE: "The run examined its file with its rule, and no source is pinned.",
    AbsenceReason.RUN_PARTIAL: "The run is partial, so its silence means nothing.",
    AbsenceReason.RUN_FAILED: "The run is failed, so its silence means nothing.",
    AbsenceReason.UNEXAMINED: "The run does not say that it examined this file.",
    AbsenceReason.UNSEARCHED: (
        "The run does not say that it examined this file. "
        "Its text may stand in a changed file that was not sent or is too large."
    ),
    AbsenceReason.RULE_UNUSED: "The run did not use this rule.",
    AbsenceReason.UNCHANGED: "The run examined its file, but the code has not changed.",
    AbsenceReason.OTHER_TREE: "The run's source does not look like the same tree.",
    AbsenceReason.LATE: "A newer run does not report it.",
}


class MissingFinding(NamedTuple):
    """A known finding that the run leaves out."""

    identity: Identity
    cited: Mapping[str, str]  # The hash of each file that it cites, as it was last reported.
    tree: Mapping[str, str] | None  # The hashes of the whole source of that time, by path.


@dataclass
class Rescan:
    run: Run
    source: Source | None
    hasher: KeyedHasher
    full: bool  # The user says that the run examined everything, with every rule.

    def __post_init__(self) -> None:
        self._examined = {file.path for file in self.run.files or ()}
        self._gaps = {gap.path.rstrip("/") for gap in self.run.gaps}
        self._gap_patterns = {form for gap in self._gaps if "*" in gap for form in (gap, gap.replace("**/", ""))}
        self._rules = {rule.id for rule in self.run.rules}
        self._in_gap: dict[str, bool] = {}

    def absence_reasons(self, missing: Sequence[MissingFinding]) -> list[AbsenceReason]:
        """One reason for each missing finding, in order."""
        if self.run.status is not RunStatus.COMPLETED:
            failed = self.run.status is RunStatus.FAILED
            return [AbsenceReason.RUN_FAILED if failed else AbsenceReason.RUN_PARTIAL] * len(missing)
        trees = {id(each.tree): each.tree for each in missing if each.tree is not None and self.source}
        other_trees = {key for key, tree in trees.items() if not self._is_same_tree(tree)}
        removed, unsearchable = self._search_for_sinks(
            [m for m in missing if id(m.tree) in trees and id(m.tree) not in other_trees]
        )
        return [
            AbsenceReason.OTHER_TREE
            if id(each.tree) in other_trees
            else AbsenceReason.REMOVED
            if id(each) in removed
            else self._by_coverage(each, id(each) in unsearchable)
            for each in missing
        ]

    def left(self, identities: Sequence[Identity]) -> Iterator[Identity]:
        """Yields the identities whose sink text is provably missing from their own file."""
        by_path = defaultdict(list)
        for identity in identities:
            if identity.in_source and self._hash(identity.path) != identity.sha256:
                by_path[identity.path].append(identity)
        for path, group in by_path.items():
            if self.source and path in self.source.sizes and self.source.searchable(path):
                present_texts = FileHasher(self.hasher, self.source.text(path)).texts_present(
                    [i.sink for i in group if i.sink]
                )
                yield from (identity for identity in group if identity.sink and identity.sink.text not in present_texts)

    def _by_coverage(self, missing: MissingFinding, unsearchable: bool) -> AbsenceReason:
        identity = missing.identity
        if self._is_gap(identity.path) or not (self.full or identity.path in self._examined):
            return AbsenceReason.UNSEARCHED if unsearchable else AbsenceReason.UNEXAMINED
        if not self.full and self._rules and identity.rule not in self._rules:
            return AbsenceReason.RULE_UNUSED
        if not self.source or not missing.cited or (missing.tree is None and not any(missing.cited.values())):
            return AbsenceReason.NO_SOURCE
        if any(digest and self._hash(path) != digest for path, digest in missing.cited.items()):
            return AbsenceReason.CHANGED
        return AbsenceReason.UNCHANGED

    def _is_gap(self, path: str) -> bool:
        """A gap names a file, a folder or a pattern."""
        if path not in self._in_gap:
            folder = path.rpartition("/")[0]
            self._in_gap[path] = (
                path in self._gaps
                or any(fnmatchcase(path, pattern) for pattern in self._gap_patterns)
                or (bool(folder) and self._is_gap(folder))
            )
        return self._in_gap[path]

    def _hash(self, path: str) -> str:
        return self.source.sha256(path) if self.source and path in self.source.sizes else ""

    def _is_same_tree(self, tree: Mapping[str, str]) -> bool:
        """At least half of the earlier files are still there by path."""
        return bool(self.source and tree and 2 * len(tree.keys() & self.source.sizes.keys()) >= len(tree))

    def _search_for_sinks(self, missing: list[MissingFinding]) -> tuple[set[int], set[int]]:
        """Searches for each sink's text in the new and changed files that have its file's extension.

        Returns two sets of `id()`s: findings whose text is nowhere, and those with a file that could not be searched.
        """
        by_extension, paths = defaultdict(list), defaultdict(list)
        for each in missing:
            if each.identity.in_source and self._hash(each.identity.path) != each.identity.sha256:
                by_extension[posixpath.splitext(each.identity.path)[1]].append(each)
        for path in self.source.sizes if self.source and by_extension else ():
            paths[posixpath.splitext(path)[1]].append(path)
        removed: set[int] = set()
        unsearchable: set[int] = set()
        for extension, group in by_extension.items():
            for each, certain in self._sinks_not_found(group, paths[extension]):
                (removed if certain else unsearchable).add(id(each))
        return removed, unsearchable

    def _sinks_not_found(
        self, missing: list[MissingFinding], paths: list[str]
    ) -> Iterator[tuple[MissingFinding, bool]]:
        source = self.source
        assert source
        trees = {id(each.tree): each.tree or {} for each in missing}
        heights = heights_of(each.identity.sink for each in missing if each.identity.sink)
        # Equal text in an unchanged file is other code.
        present_texts: dict[int, set[str]] = {key: set() for key in trees}
        incomplete = set()
        for path in paths:
            digest = source.sha256(path)
            changed_since = [key for key, tree in trees.items() if tree.get(path) != digest]
            if changed_since and source.searchable(path):
                texts = FileHasher(self.hasher, source.text(path)).texts(heights)
                for key in changed_since:
                    present_texts[key] |= texts
            elif source.sizes[path] <= limits.SEARCHED_FILE_BYTES:
                incomplete.update(changed_since)
        for each in missing:
            path, sink = each.identity.path, each.identity.sink
            if sink and sink.text not in present_texts[id(each.tree)]:
                yield each, id(each.tree) not in incomplete and (path not in source.sizes or source.searchable(path))
