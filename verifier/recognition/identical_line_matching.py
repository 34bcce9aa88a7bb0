"""Counts look-alikes: locations with the same text and heading that share a nearest line, as copied blocks do."""

from collections import Counter
from collections.abc import Collection, Hashable
from functools import cached_property

from verifier.recognition.identity import Identity


class Lookalikes:
    def __init__(self, known: Collection[Identity], found: Collection[Identity]) -> None:
        self._sides = known, found

    def count_unchanged(self, old: Identity, new: Identity) -> bool:
        """The old place has gained no look-alike, and the new one has lost none."""
        return self._count(old, new) <= self._count(old, old) and self._count(new, old) <= self._count(new, new)

    def has_none(self, old: Identity, new: Identity) -> bool:
        """Neither has a look-alike, in either version of the file."""
        return all(self._count(place, version) <= 1 for place in (old, new) for version in (old, new))

    def quote_count_grew(self, identity: Identity) -> bool:
        """Its quote is reported more often than before."""
        known, found = self._quotes
        key = identity.rule, identity.path, identity.quote
        return bool(identity.quote) and found[key] > max(known[key], 1)

    def _count(self, place: Identity, version: Identity) -> int:
        before, after, both = (self._places[key] for key in _keys(place, version.sha256))
        return before + after - both

    @cached_property
    def _places(self) -> Counter[Hashable]:
        places = {(i.path, i.sha256, i.lines): i for side in self._sides for i in side if i.in_source}
        return Counter(key for identity in places.values() for key in _keys(identity, identity.sha256))

    @cached_property
    def _quotes(self) -> list[Counter[Hashable]]:
        return [Counter((i.rule, i.path, i.quote) for i in side) for side in self._sides]


def _keys(identity: Identity, version: str) -> list[Hashable]:
    mark = identity.sink
    assert mark
    equals = identity.path, version, mark.text, mark.heading
    before, after = mark.nearest()
    return [(equals, before, None), (equals, None, after), (equals, before, after)]
