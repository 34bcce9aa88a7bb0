"""What it means that a run leaves out a known finding. Unchanged code has not been fixed."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verifier.identity import Identity
from verifier.marks import FileMarker, Marker
from verifier.report import Run
from verifier.sources import Source
from verifier.vocabulary import Presence, RunStatus


class Missing(NamedTuple):
    """A known finding that the run leaves out."""

    identity: Identity
    cited: Mapping[str, str]  # The hash of each file that it cites, as it was last reported.
    tree: Mapping[str, str] | None  # The hashes of the whole source of that time, by path.


class Judgement(NamedTuple):
    presence: Presence
    reason: str


@dataclass
class Rescan:
    run: Run
    source: Source | None
    marker: Marker
    full: bool  # The user says that the run examined everything, with every rule.

    def __post_init__(self) -> None:
        self._examined = {file.path for file in self.run.files or ()}
        self._gaps = {gap.path for gap in self.run.gaps}
        self._rules = {rule.id for rule in self.run.rules}
        self._same_tree: dict[int, bool] = {}

    def judge(self, missing: Sequence[Missing]) -> list[Judgement]:
        if self.run.status is not RunStatus.COMPLETED:
            return [
                Judgement(Presence.UNREPORTED, f"The run is {self.run.status}, so its silence means nothing.")
            ] * len(missing)
        searched = [each for each in missing if each.identity.in_source and self._recognises(each.tree)]
        vanished = self._vanished(searched)
        return [self._judge(each, id(each) in vanished) for each in missing]

    def _judge(self, missing: Missing, vanished: bool) -> Judgement:
        identity = missing.identity
        if vanished:
            return Judgement(Presence.GONE, "Its sink's text is no longer in the source.")
        if self.source and missing.tree is not None and not self._recognises(missing.tree):
            return Judgement(Presence.UNREPORTED, "The run's source does not look like the same tree.")
        if identity.path in self._gaps or not (self.full or identity.path in self._examined):
            return Judgement(Presence.UNREPORTED, "The run does not say that it examined this file.")
        if not self.full and self._rules and identity.rule not in self._rules:
            return Judgement(Presence.UNREPORTED, "The run did not use this rule.")
        if not self.source or not any(missing.cited.values()):
            return Judgement(Presence.GONE, "The run examined its file with its rule, and no source is pinned.")
        if any(digest and self._hash(path) != digest for path, digest in missing.cited.items()):
            return Judgement(Presence.GONE, "The run examined its file with its rule, and a cited file has changed.")
        return Judgement(Presence.UNREPORTED, "The run examined its file, but the code has not changed.")

    def _hash(self, path: str) -> str:
        return self.source.sha256(path) if self.source and path in self.source.sizes else ""

    def _recognises(self, tree: Mapping[str, str] | None) -> bool:
        """At least half of the earlier files are still there by path."""
        if not self.source or not tree:
            return False
        if id(tree) not in self._same_tree:
            self._same_tree[id(tree)] = 2 * len(tree.keys() & self.source.sizes.keys()) >= len(tree)
        return self._same_tree[id(tree)]

    def _vanished(self, missing: list[Missing]) -> set[int]:
        """The `id`s of those whose text stands neither in their own file nor in a new or changed one of its kind."""
        if not self.source or not missing:
            return set()
        by_kind: dict[str, list[Missing]] = {}
        for each in missing:
            if self._hash(each.identity.path) != each.identity.sha256:
                by_kind.setdefault(posixpath.splitext(each.identity.path)[1], []).append(each)
        vanished = {id(each) for group in by_kind.values() for each in group}
        for path in self.source.sizes:
            digest = self._hash(path)
            sought = [
                each
                for each in by_kind.get(posixpath.splitext(path)[1], ())
                if id(each) in vanished and each.tree and each.tree.get(path) != digest
            ]
            if sought and not self.source.searchable(path):
                vanished -= {id(each) for each in sought if each.identity.path == path}
            elif sought:
                marks = [each.identity.sink for each in sought if each.identity.sink]
                held = FileMarker(self.marker, self.source.text(path)).holding(marks)
                vanished -= {id(each) for each in sought if each.identity.sink and each.identity.sink.text in held}
        return vanished
