"""Pairs known findings with a run's discoveries by keys, in time linear in their number. `matching` has the rules."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TypeAlias

from verifier.recognition.identity import Identity

IdentityKey: TypeAlias = Callable[[Identity], Hashable | None]  # None leaves an identity out.
IdentityFilter: TypeAlias = Callable[[Identity], bool]
PairTest: TypeAlias = Callable[[Identity, Identity], bool]
PairScore: TypeAlias = Callable[[Identity, Identity], tuple[int, ...] | None]

_MAX_CANDIDATES = 20  # Findings under one key beyond which `pair_best` scores none of them.


class Pairing:
    def __init__(self, known: Mapping[int, Identity], found: Sequence[Identity]) -> None:
        self.sides: tuple[Collection[Identity], Collection[Identity]] = known.values(), found
        self.known = dict(sorted(known.items()))  # Both hold what is still unpaired.
        self.found = dict(enumerate(found))
        self.matches: dict[int, int] = {}

    def pair(self, findings: Sequence[int], positions: Sequence[int]) -> None:
        """Pairs them in order. If there are more findings than positions, the newest findings are used."""
        for finding, position in zip(findings[-len(positions) :], positions, strict=False):
            self.matches[position] = finding
            del self.known[finding], self.found[position]

    @contextmanager
    def viewed(self, view: Callable[[Identity], Identity | None]) -> Iterator["Pairing"]:
        """A pairing of what is still unpaired, as `view` shows it. Its matches count here. None leaves one out."""
        known, found = (
            [shown for i in side if (shown := view(i))] if self.known and self.found else [] for side in self.sides
        )
        inner = Pairing({}, ())
        inner.sides = known, found
        if known and found:
            inner.known = {key: shown for key, i in self.known.items() if (shown := view(i))}
            inner.found = {key: shown for key, i in self.found.items() if (shown := view(i))}
        yield inner
        for position, finding in inner.matches.items():
            self.pair([finding], [position])

    def groups(self, key: IdentityKey, among: IdentityFilter | None = None) -> Iterator[tuple[list[int], list[int]]]:
        """The findings (of those `among` admits) and the positions that share each key."""
        if not self.known or not self.found:
            return
        positions, findings = defaultdict(list), defaultdict(list)
        for position, identity in self.found.items():
            if (value := key(identity)) is not None:
                positions[value].append(position)
        for finding, identity in self.known.items() if positions else ():
            if (among is None or among(identity)) and (value := key(identity)) in positions:
                findings[value].append(finding)
        for value, group in findings.items():
            yield group, positions[value]

    def pair_by_location(self, key: IdentityKey, allow: PairTest, among: IdentityFilter | None = None) -> None:
        """Pairs where the key gives one location on each side: first with equal messages, then with reworded ones."""

        def with_message(identity: Identity) -> Hashable | None:
            return None if (value := key(identity)) is None else (value, identity.message)

        def without_message(identity: Identity) -> Hashable | None:
            return None if self.differs_only_by_message(identity) else key(identity)

        for each in (with_message, without_message):
            for findings, positions in self.groups(each, among):
                old, new = self.known[findings[-1]], self.found[positions[0]]
                if len(findings) > 1 or len(positions) > 1:
                    # A finding last seen in another version of this file is stale, and does not compete.
                    findings = [f for f in findings if (o := self.known[f]).sha256 == old.sha256 or o.path != old.path]
                    if not _is_one_location(self.known, findings) or not _is_one_location(self.found, positions):
                        continue
                if allow(old, new):
                    self.pair(findings, positions)

    def differs_only_by_message(self, identity: Identity) -> bool:
        """Its tool reports several messages for this rule and place, so another message is another finding."""
        return _location_key(identity) in self._multi_message_locations

    @cached_property
    def _multi_message_locations(self) -> set[Hashable]:
        locations = set()
        for side in self.sides:
            messages: dict[Hashable, str] = {}
            locations |= {
                _location_key(i) for i in side if messages.setdefault(_location_key(i), i.message) != i.message
            }
        return locations

    def pair_best(self, keys: Callable[[Identity], Iterable[Hashable]], score: PairScore) -> None:
        """Of those that share any key, pairs two that are each other's one best candidate."""
        index = defaultdict(list)
        for finding, identity in self.known.items() if self.found else ():
            for key in keys(identity):
                index[key].append(finding)
        scored = [
            (value, finding, position)
            for position, new in self.found.items()
            for finding in {f for key in keys(new) if len(index[key]) <= _MAX_CANDIDATES for f in index[key]}
            if (value := score(self.known[finding], new)) is not None
        ]
        by_finding, by_position = defaultdict(list), defaultdict(list)
        for value, finding, position in sorted(scored, reverse=True):
            by_finding[finding].append(value)
            by_position[position].append(value)
        for value, finding, position in scored:
            if _is_sole_best(value, by_finding[finding]) and _is_sole_best(value, by_position[position]):
                self.pair([finding], [position])


def _location_key(identity: Identity) -> Hashable:
    return identity.rule, identity.path, identity.sha256, identity.lines, identity.component


def _is_one_location(identities: Mapping[int, Identity], chosen: list[int]) -> bool:
    return len({(identities[each].path, identities[each].lines) for each in chosen}) == 1


def _is_sole_best(value: tuple[int, ...], values: list[tuple[int, ...]]) -> bool:
    return value == values[0] and values[1:2] != [value]
