"""Decides which of a run's discoveries are findings already known.

A wrong match puts a person's decision on other code, and a missed one only asks them again. So every tier takes
a pair only if each is the other's one best candidate, and a tie matches nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import TypeAlias

from verifier.identity import Identity
from verifier.marks import NEIGHBOURS

Key: TypeAlias = Callable[[Identity], Hashable | None]
Score: TypeAlias = Callable[[Identity, Identity], tuple[int, ...] | None]

# Scoring a group compares all of its pairs. A larger group is matched by exact keys alone.
_SCORED_PAIRS = 250_000


class _Matcher:
    def __init__(self, known: Mapping[int, Identity], found: Sequence[Identity]) -> None:
        self._known = dict(known)
        self._found = dict(enumerate(found))
        self.matches: dict[int, int] = {}

    def _groups(self, key: Key) -> Iterator[tuple[list[int], list[int]]]:
        if not self._known or not self._found:
            return
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for position, identity in self._found.items():
            if (value := key(identity)) is not None:
                groups[value][1].append(position)
        for finding, identity in self._known.items():
            if (value := key(identity)) in groups:
                groups[value][0].append(finding)
        yield from (group for group in groups.values() if group[0])

    def _take(self, finding: int, position: int) -> None:
        self.matches[position] = finding
        del self._known[finding], self._found[position]

    def in_order(self, key: Key) -> None:
        """For keys so exact that equals differ in nothing but their order."""
        for findings, positions in self._groups(key):
            for finding, position in zip(sorted(findings), positions, strict=False):
                self._take(finding, position)

    def best(self, key: Key, score: Score) -> None:
        for findings, positions in self._groups(key):
            if len(findings) * len(positions) > _SCORED_PAIRS:
                continue
            scored = [
                (value, finding, position)
                for finding in findings
                for position in positions
                if (value := score(self._known[finding], self._found[position])) is not None
            ]
            for finding, position in _mutual_best(scored):
                self._take(finding, position)


def _mutual_best(scored: list[tuple[tuple[int, ...], int, int]]) -> list[tuple[int, int]]:
    if len(scored) == 1:
        return [scored[0][1:]]
    by_finding, by_position = defaultdict(list), defaultdict(list)
    for value, finding, position in sorted(scored, reverse=True):
        by_finding[finding].append(value)
        by_position[position].append(value)

    def alone_on_top(value: tuple[int, ...], values: list[tuple[int, ...]]) -> bool:
        return value == values[0] and values[1:2] != [value]

    return [
        (f, p) for value, f, p in scored if alone_on_top(value, by_finding[f]) and alone_on_top(value, by_position[p])
    ]


def match(
    known: Mapping[int, Identity], found: Sequence[Identity], *, paths: Collection[str] | None, rewords: bool
) -> dict[int, int]:
    """Finding ids by position in `found`. `paths` are the new source's files; `rewords` is true of models."""
    matcher = _Matcher(known, found)
    matcher.in_order(lambda i: (i.rule, i.path, i.message, i.sink and i.sink.text, i.lines, i.sha256, i.subject))
    matcher.best(lambda i: (i.rule, i.path, i.sink.text) if i.sink and i.in_source else None, _same_code)
    matcher.best(lambda i: (i.rule, i.path, i.fingerprint) if i.fingerprint else None, _same_fingerprint)
    matcher.best(lambda i: (i.rule, i.path, i.quote) if i.quote else None, _same_words)
    matcher.best(lambda i: (i.rule, i.path, i.message, i.subject), _same_words)
    if rewords:
        matcher.best(lambda i: i.path if i.in_source else None, _same_weakness)
    if paths is not None:

        def renamed(old: Identity, new: Identity) -> tuple[int, ...] | None:
            assert old.sink and new.sink
            return None if old.path in paths or old.sink.wholly_apart(new.sink) else _same_code(old, new)

        matcher.best(lambda i: (i.rule, i.sink.text) if i.sink and i.in_source else None, renamed)
    matcher.best(lambda i: (i.rule, i.path, i.sink.before, i.sink.after) if i.sink and i.in_source else None, _edited)
    return matcher.matches


def _same_code(old: Identity, new: Identity) -> tuple[int, ...] | None:
    """The same text. Where that stands more than once in its file, only the surroundings say which it is."""
    assert old.sink and new.sink
    same_message = old.message == new.message
    if old.sha256 == new.sha256:
        return (2, same_message) if old.lines == new.lines else None
    if old.sink.twins == new.sink.twins == 1:
        return (1, same_message)
    likeness, same_heading = old.sink.likeness(new.sink), old.sink.heading == new.sink.heading
    if not same_heading or (likeness <= NEIGHBOURS and not old.sink.same_surroundings(new.sink)):
        return None
    return (0, likeness, old.sink.wide == new.sink.wide, same_message)


def _same_fingerprint(old: Identity, new: Identity) -> tuple[int, ...] | None:
    """Fingerprints often count equal lines from the top, so they never choose between those."""
    twins = any(identity.sink and identity.sink.twins > 1 for identity in (old, new))
    return None if twins and old.in_source and new.in_source else ()


def _same_words(old: Identity, new: Identity) -> tuple[int, ...] | None:
    """For a pair of which at least one has no text from a source to go by."""
    if (old.in_source and new.in_source) or (old.quote and new.quote and old.quote != new.quote):
        return None
    if any(identity.sink and identity.sink.twins > 1 for identity in (old, new)) and old.lines != new.lines:
        return None
    return (old.message == new.message,)


def _same_weakness(old: Identity, new: Identity) -> tuple[int, ...] | None:
    assert old.sink and new.sink and old.lines and new.lines
    if not (set(old.cwe) & set(new.cwe) or old.rule == new.rule):
        return None
    if old.sink.text == new.sink.text:
        return _same_code(old, new)
    return (-1,) if old.sha256 == new.sha256 and old.lines.overlaps(new.lines) else None


def _edited(old: Identity, new: Identity) -> tuple[int, ...] | None:
    """Other text in the very same place. The change reopens the finding, and shows the difference."""
    assert old.sink and new.sink
    in_place = old.sink.before and old.sink.after and old.sink.heading == new.sink.heading
    return () if in_place and old.sink.text != new.sink.text and old.sha256 != new.sha256 else None
