"""Keyed hashes of an exhibit's raw text and surroundings, by which a later run recognises it.

The hashes are of the raw text, so two masked passwords differ and a new redaction pattern changes nothing.
The key keeps a short password from being guessed from its hash.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from hashlib import blake2b

from msgspec import Struct

from verifier import limits
from verifier.report import Lines
from verifier.source_text import SourceText

NEIGHBOURS = 3
_WIDE_CONTEXT_LINES = 12
_NEIGHBOUR_SEARCH_LINES = 200  # How far to look for a neighbour.
_WORD = re.compile(r"\w")
_SHORT_HASH_LENGTH = 8
_NO_HEADING = ")]{#/*"  # The end of a long signature, a brace on its own line, or a comment.


class LocationHashes(Struct, frozen=True, array_like=True, gc=False):
    text: str  # Its first characters hash the first line alone, so that a file can be searched for it quickly.
    height: int = 0  # Lines of source; 0 where the mark is of a quote or a message instead.
    before: str = ""  # Short hashes of the nearest other lines that hold a word, nearest first, end to end.
    after: str = ""
    heading: str = ""  # A hash of the lines that it is indented under.
    wide: str = ""  # A hash of it together with the 12 lines on each side.
    twins: int = 1  # How often its text occurs in the file.
    siblings: int = 1  # How often it occurs under the same heading.
    order: int = 0  # How many of those siblings come before it.
    rows: str = ""  # If it has several lines: short hashes of those that occur only once in the file.

    def unique_line_hashes(self) -> set[str]:
        """Two locations that share one of these hashes overlap, however the rest of their file has changed."""
        return (
            {self.text[:_SHORT_HASH_LENGTH]} if self.height == 1 and self.twins == 1 else set(_split_hashes(self.rows))
        )

    def nearest(self) -> tuple[str, str]:
        return self.before[:_SHORT_HASH_LENGTH], self.after[:_SHORT_HASH_LENGTH]

    def shared_neighbours(self, other: "LocationHashes") -> int:
        """How many neighbours the two share, side by side: 0 to 6."""
        return _shared_hash_count(self.before, other.before) + _shared_hash_count(self.after, other.after)

    def same_surroundings(self, other: "LocationHashes") -> bool:
        return self.before == other.before and self.after == other.after

    def wholly_apart(self, other: "LocationHashes") -> bool:
        """Both have neighbours, and share none."""
        return bool(self.before + self.after and other.before + other.after) and not self.shared_neighbours(other)


def _shared_hash_count(ours: str, theirs: str) -> int:
    if ours == theirs:
        return len(ours) // _SHORT_HASH_LENGTH
    return len(set(_split_hashes(ours)) & set(_split_hashes(theirs)))


def _split_hashes(joined: str) -> Iterator[str]:
    return (joined[start : start + _SHORT_HASH_LENGTH] for start in range(0, len(joined), _SHORT_HASH_LENGTH))


class KeyedHasher:
    def __init__(self, key: bytes) -> None:
        self._keyed = blake2b(key=key[:64], digest_size=12)

    def hash(self, text: str) -> str:
        digest = self._keyed.copy()
        digest.update(text.encode("utf-8", "replace"))
        return digest.hexdigest()

    def hash_quote(self, text: str) -> LocationHashes:
        """For a quote or message that has no lines in a source."""
        return LocationHashes(self.text_hash(text.split("\n")))

    def text_hash(self, lines: list[str]) -> str:
        first = self.hash(lines[0])
        return (
            first if len(lines) == 1 else first[:_SHORT_HASH_LENGTH] + self.hash("\n".join(lines))[_SHORT_HASH_LENGTH:]
        )


def heights_of(marks: Iterable[LocationHashes]) -> dict[str, set[int]]:
    """The line counts to search for, by the hash of the first line. `FileHasher.texts` takes this."""
    heights = defaultdict(set)
    for mark in marks:
        heights[mark.text[:_SHORT_HASH_LENGTH]].add(mark.height)
    return dict(heights)


class FileHasher:
    """Hashes locations in one file, and each line at most once."""

    def __init__(self, hasher: KeyedHasher, source: SourceText) -> None:
        self._hasher = hasher
        self._original_lines = source.lines
        self._lines = source.raw.lines
        self._counts = Counter(self._lines)
        self._short_hashes: dict[str, str] = {}
        self._headings: dict[int, str] = {-1: ""}
        self._marks: dict[Lines, LocationHashes] = {}
        self._repeat_cache: dict[tuple[str, int], dict[int, tuple[int, int, int]]] = {}

    def mark(self, lines: Lines) -> LocationHashes:
        if (mark := self._marks.get(lines)) is None:
            mark = self._marks[lines] = self._mark(lines.start - 1, lines.end)
        return mark

    def _mark(self, first: int, end: int) -> LocationHashes:
        all_lines, own = self._lines, self._lines[first]
        twins, siblings, order = (1, 1, 0) if self._counts[own] == 1 else self._repeat_counts(own, end - first)[first]
        return LocationHashes(
            self._hasher.text_hash(all_lines[first:end]),
            end - first,
            self._neighbours(range(first - 1, max(first - _NEIGHBOUR_SEARCH_LINES, -1), -1), own),
            self._neighbours(range(end, min(end + _NEIGHBOUR_SEARCH_LINES, len(all_lines))), own),
            self._heading(first),
            self._hasher.hash("\n".join(all_lines[max(first - _WIDE_CONTEXT_LINES, 0) : end + _WIDE_CONTEXT_LINES]))[
                :_SHORT_HASH_LENGTH
            ],
            twins,
            siblings,
            order,
            self._unique_line_hashes(first, end) if end - first > 1 else "",
        )

    def texts_present(self, marks: list[LocationHashes]) -> set[str]:
        """The text hashes of those `marks` whose text occurs anywhere in the file."""
        return {mark.text for mark in marks} & self.texts(heights_of(marks))

    def texts(self, heights: Mapping[str, set[int]]) -> set[str]:
        """The text hash of every range whose first line and line count are listed in `heights`."""
        sought = {
            line: found for line in self._counts if (found := heights.get(self._hasher.hash(line)[:_SHORT_HASH_LENGTH]))
        }
        return {
            self._hasher.text_hash(self._lines[index : index + height])
            for index, line in enumerate(self._lines)
            for height in sought.get(line, ())
        }

    def _short_hash(self, line: str) -> str:
        """Empty for a line without a word, since a lone brace does not identify a location."""
        short = self._short_hashes[line] = self._hasher.hash(line)[:_SHORT_HASH_LENGTH] if _WORD.search(line) else ""
        return short

    def _neighbours(self, indexes: range, own: str) -> str:
        """Skips lines equal to `own`, so that two adjacent copies get the same neighbours."""
        found = ""
        for index in indexes:
            if (line := self._lines[index]) and line != own:
                found += self._short_hashes.get(line) or self._short_hash(line)
                if len(found) == NEIGHBOURS * _SHORT_HASH_LENGTH:
                    break
        return found

    def _unique_line_hashes(self, first: int, end: int) -> str:
        lines = self._lines[first : min(end, first + limits.QUOTE_LINES)]
        return "".join(self._short_hash(line) for line in lines if self._counts[line] == 1)

    def _repeat_counts(self, line: str, height: int) -> dict[int, tuple[int, int, int]]:
        """`twins`, `siblings` and `order` for each range of `height` lines that starts with `line`."""
        key = line, min(height, limits.QUOTE_LINES)
        if key not in self._repeat_cache:
            places = {i: (tuple(self._lines[i : i + key[1]]), self._heading(i)) for i in self._repeats[line]}
            twins, siblings = Counter(text for text, _ in places.values()), Counter(places.values())
            earlier: Counter[tuple[tuple[str, ...], str]] = Counter()
            counts = self._repeat_cache[key] = {}
            for index, place in places.items():
                counts[index] = twins[place[0]], siblings[place], earlier[place]
                earlier[place] += 1
        return self._repeat_cache[key]

    @cached_property
    def _repeats(self) -> dict[str, list[int]]:
        repeats = defaultdict(list)
        for index, line in enumerate(self._lines):
            repeats[line].append(index)
        return repeats

    def _heading(self, index: int) -> str:
        unhashed, parent = [], self._parents[index]
        while parent not in self._headings:
            unhashed.append(parent)
            parent = self._parents[parent]
        heading = self._headings[parent]
        for parent in reversed(unhashed):
            heading = self._headings[parent] = self._hasher.hash(heading + self._lines[parent])[:_SHORT_HASH_LENGTH]
        return heading

    @cached_property
    def _parents(self) -> list[int]:
        """For each line, the one that it is indented under, or -1."""
        parents, depths, open_lines = [], [-1], [-1]
        for index, (indented, line) in enumerate(zip(self._original_lines, self._lines, strict=True)):
            if line and line[0] not in _NO_HEADING:
                depth = indented.find(line[0])
                while depths[-1] >= depth:
                    del depths[-1], open_lines[-1]
                parents.append(open_lines[-1])
                depths.append(depth)
                open_lines.append(index)
            else:
                parents.append(open_lines[-1])
        return parents
