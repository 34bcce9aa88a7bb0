"""Learns what became of the sinks of findings that a run leaves out, by searching its source for their code."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from verifier import limits
from verifier.code_syntax import kind_of
from verifier.recognition.code_search import CodeSearch, search_keys
from verifier.recognition.file_hasher import FileHasher
from verifier.recognition.identity import Identity
from verifier.recognition.line_hashes import KeyedHasher, LocationHashes
from verifier.report import Lines
from verifier.source_text import SourceText
from verifier.sources import Source

Tree = Mapping[str, str]  # The hash of each file, by path.


class SinkFate(Enum):
    IN_PLACE = auto()
    COMMENTED = auto()  # In place, with a comment that it did not have, or under other directives.
    DOUBTFUL = auto()  # It may have moved, or only a part of its line changed, or it has no token hashes.
    UNSEARCHED = auto()  # It may stand in a file that could not be searched.
    REFILED = auto()  # In place, and reported as another finding.
    REMOVED = auto()


@dataclass
class _Elsewhere:
    """The search keys that were found in the files that changed since one earlier tree."""

    in_new_files: set[str] = field(default_factory=set)
    in_changed_files: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # With their neighbours.
    silenced: set[int] = field(default_factory=set)  # The `id()` of each identity whose place a new file silences.
    complete: bool = True


class SinkSearch:
    def __init__(self, source: Source, hasher: KeyedHasher) -> None:
        self._source, self._hasher = source, hasher

    def in_own_files(self, identities: Sequence[Identity]) -> list[SinkFate]:
        """For identities that are in the source. Here `REMOVED` speaks only of the sink's own file."""
        fates: dict[int, SinkFate] = {}
        by_path, source = defaultdict(list), self._source
        for index, identity in enumerate(identities):
            if identity.path not in source.sizes:
                fates[index] = SinkFate.REMOVED
            elif source.sha256(identity.path) == identity.sha256:
                fates[index] = SinkFate.IN_PLACE
            elif source.searchable(identity.path):
                by_path[identity.path].append(index)
        for path, indexes in by_path.items():
            fates.update(zip(indexes, self._in_file(path, [identities[index] for index in indexes]), strict=True))
        return [fates.get(index, SinkFate.UNSEARCHED) for index in range(len(identities))]

    def fates(self, missing: Sequence[tuple[Identity, Tree]], settled: Iterable[Identity]) -> list[SinkFate]:
        """Each identity comes with the tree where it was last seen. `settled` are sinks that stayed in their file."""
        fates = self.in_own_files([identity for identity, _ in missing])
        by_kind, paths = defaultdict(list), defaultdict(list)
        taken: dict[str, set[int]] = defaultdict(set)
        for index, (identity, _) in enumerate(missing):
            if fates[index] is SinkFate.REMOVED:
                by_kind[kind_of(identity.path)].append(index)
        for path in self._source.sizes if by_kind else ():
            paths[kind_of(path)].append(path)
        for identity in settled if by_kind else ():
            if identity.lines:
                taken[identity.path].update(range(identity.lines.start, identity.lines.end + 1))
        for kind, indexes in by_kind.items():
            found = self._in_other_files([missing[index] for index in indexes], paths[kind], taken)
            for index in indexes:
                fates[index] = self._fate_elsewhere(missing[index][0], found[id(missing[index][1])])
                if fates[index] is SinkFate.REMOVED and self._may_be_renamed(*missing[index]):
                    fates[index] = SinkFate.DOUBTFUL
        return fates

    def still_standing(self, missing: Sequence[tuple[Identity, Sequence[Identity]]]) -> Iterator[tuple[int, SinkFate]]:
        """By index, those whose code stands on the lines of one of their rivals, or whose unchecked quote stands."""
        by_path, source, unchecked = defaultdict(list), self._source, defaultdict(list)
        for index, (identity, _) in enumerate(missing):
            if identity.sink and not identity.sha256:
                unchecked[kind_of(identity.path)].append(index)
            if identity.sink and identity.path in source.sizes and source.searchable(identity.path):
                by_path[identity.path].append(index)
        for kind, indexes in unchecked.items():
            search = self._search([missing[index][0] for index in indexes])
            paths = (path for path in source.sizes if kind_of(path) == kind and source.searchable(path))
            keys = {key for path in paths for key in search.find(source.text(path))}
            yield from ((i, SinkFate.DOUBTFUL) for i in indexes if keys.intersection(search_keys(_sink(missing[i][0]))))
        for path, indexes in by_path.items():
            found = self._search([missing[index][0] for index in indexes]).find(source.text(path))
            for index in indexes:
                identity, rivals = missing[index]
                places = [lines for key in search_keys(_sink(identity)) for lines in found.get(key, ())]
                if any(each.lines and each.lines.overlaps(lines) for lines in places for each in rivals):
                    yield index, SinkFate.REFILED

    def _may_be_renamed(self, identity: Identity, tree: Tree) -> bool:
        """Its file is missing, and a new one that is not searched has its name with another extension."""
        path = identity.path
        namesakes = () if path in self._source.sizes else self._by_stem.get(_stem(path), ())
        return any(other not in tree and kind_of(other) != kind_of(path) for other in namesakes)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        by_stem = defaultdict(list)
        for path in self._source.sizes:
            by_stem[_stem(path)].append(path)
        return by_stem

    def _search(self, identities: Collection[Identity]) -> CodeSearch:
        return CodeSearch(self._hasher, [*map(_sink, identities)], (each for i in identities for each in _parts(i)))

    def _in_file(self, path: str, identities: list[Identity]) -> Iterator[SinkFate]:
        if (text := self._source.text(path)).is_stand_in:
            yield from [SinkFate.UNSEARCHED] * len(identities)
            return
        found, file = self._search(identities).find(text), FileHasher(self._hasher, text)
        comments = {key: {file.comments(lines) for lines in places} for key, places in found.items()}
        above = {key: set(map(file.directives_above, places)) for key, places in found.items()}
        silenced = _under_directives(text, file)
        for identity in identities:
            sink = _sink(identity)
            if key := next((key for key in search_keys(sink) if key in found), None):
                commented = sink.comments is not None and not comments[key] <= {"", sink.comments}
                if sink.code and file.directives:
                    commented |= sink.code.directives != file.directives or sink.code.directives_above not in above[key]
                yield SinkFate.COMMENTED if commented else SinkFate.IN_PLACE
            elif _parts(identity) & found.keys() or _is_edited_and_silenced(sink, file, silenced):
                yield SinkFate.DOUBTFUL
            else:
                yield SinkFate.REMOVED

    def _in_other_files(
        self, missing: list[tuple[Identity, Tree]], paths: list[str], taken: Mapping[str, set[int]]
    ) -> dict[int, _Elsewhere]:
        """By the `id()` of each tree. Equal code in an unchanged file, or that is another finding's, is other code."""
        source, search = self._source, self._search([identity for identity, _ in missing])
        trees = {id(tree): tree for _, tree in missing}
        deleted = [identity for identity, _ in missing if identity.path not in source.sizes]
        results = {key: _Elsewhere() for key in trees}
        for path in paths:
            if not (changed_since := [key for key, tree in trees.items() if tree.get(path) != source.sha256(path)]):
                continue
            if not source.searchable(path):
                for tree in changed_since:
                    results[tree].complete &= source.sizes[path] > limits.SEARCHED_FILE_BYTES or bool(
                        source.why_private(path)
                    )
                continue
            text = source.text(path)
            file = FileHasher(self._hasher, text)
            if deleted and file.directives and (new_in := [key for key in changed_since if path not in trees[key]]):
                silenced = _under_directives(text, file)
                edited = {id(each) for each in deleted if _is_edited_and_silenced(_sink(each), file, silenced)}
                for tree in new_in:
                    results[tree].silenced |= edited
            for key, places in search.find(text).items():
                free = [file.mark(lines) for lines in places if lines.start not in taken.get(path, ())]
                for tree in changed_since if free else ():
                    if path in trees[tree]:
                        results[tree].in_changed_files[key].update(*(mark.neighbours() for mark in free))
                    else:
                        results[tree].in_new_files.add(key)
        return results

    def _fate_elsewhere(self, identity: Identity, found: _Elsewhere) -> SinkFate:
        sink, deleted = _sink(identity), identity.path not in self._source.sizes
        keys = {*search_keys(sink), *_parts(identity)}
        beside = [found.in_changed_files[key] for key in keys if key in found.in_changed_files]
        # A deleted file is evidence by itself, so an equal line in an old file counts only among its old neighbours.
        if deleted and sink.neighbours():
            beside = [each for each in beside if each & sink.neighbours()]
        if beside or keys & found.in_new_files or id(identity) in found.silenced or not (deleted or sink.span):
            return SinkFate.DOUBTFUL
        return SinkFate.REMOVED if found.complete else SinkFate.UNSEARCHED


def _under_directives(text: SourceText, file: FileHasher) -> dict[tuple[int, str], list[LocationHashes]]:
    """The statements that have a directive on their line or the one above, by their nearest neighbour on each side."""
    marks = defaultdict(list)
    for line in {line + below for line, _ in text.directives for below in (0, 1)}:
        if text.holds(Lines(line, line)) and (code := file.mark(Lines(line, line)).code):
            for side in enumerate(code.statements.nearest()):
                marks[side].append(code.statements)
    return marks


def _is_edited_and_silenced(
    sink: LocationHashes, file: FileHasher, silenced: Mapping[tuple[int, str], list[LocationHashes]]
) -> bool:
    """Other code stands in the sink's place, under a new directive. The tool may see the same flaw in it."""
    if not sink.code or sink.code.directives == file.directives:
        return False
    old = sink.code.statements
    in_place = (mark for side in enumerate(old.nearest()) for mark in silenced.get(side, ()))
    return any(mark.first_line not in old.neighbours() for mark in in_place)


def _stem(path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(folder, name[:1] + name[1:].partition(".")[0])


def _sink(identity: Identity) -> LocationHashes:
    assert identity.sink
    return identity.sink


def _parts(identity: Identity) -> set[str]:
    """On a line of several statements, those that may be the sink."""
    code = _sink(identity).code
    if not code or not code.parts:
        return set()
    return {identity.statement} if identity.statement else code.part_hashes()
