"""Keyed hashes of an exhibit's raw text and surroundings, by which a later run recognises it.

The hashes are of the raw text, so two masked passwords differ and a new redaction pattern changes nothing.
The key keeps a short password from being guessed from its hash.
"""

import re
from collections.abc import Iterator
from hashlib import blake2b

from msgspec import Struct

from verifier.report import Lines
from verifier.sourcetext import SourceText

NEIGHBOURS = 3
_WIDE = 12
_REACH = 200  # How far to look for a neighbour or a heading.
_WORD = re.compile(r"\w")
_SHORT = 8


class Mark(Struct, frozen=True, array_like=True, gc=False):
    text: str  # Its first characters hash the first line alone, so that a file can be searched for it quickly.
    height: int = 0  # Lines of source; 0 where the mark is of a quote or a message instead.
    before: str = ""  # Short hashes of the nearest lines that hold a word, nearest first, end to end.
    after: str = ""
    heading: str = ""  # The lines that it is indented under.
    wide: str = ""
    twins: int = 1  # How often its first line stands in the file.

    def likeness(self, other: "Mark") -> int:
        """How many neighbours the two share, side by side: 0 to 6. A file's edge counts where both stand at it."""
        return _shared(self.before, other.before) + _shared(self.after, other.after)

    def same_surroundings(self, other: "Mark") -> bool:
        return self.before == other.before and self.after == other.after

    def wholly_apart(self, other: "Mark") -> bool:
        """Both have neighbours, and share none."""
        return bool(self.before + self.after and other.before + other.after) and not self.likeness(other)


def _shared(ours: str, theirs: str) -> int:
    if ours == theirs:
        return len(ours) // _SHORT
    return len(set(_pieces(ours)) & set(_pieces(theirs)))


def _pieces(joined: str) -> Iterator[str]:
    return (joined[start : start + _SHORT] for start in range(0, len(joined), _SHORT))


class Marker:
    def __init__(self, key: bytes) -> None:
        self._keyed = blake2b(key=key[:64], digest_size=12)

    def hash(self, text: str) -> str:
        digest = self._keyed.copy()
        digest.update(text.encode("utf-8", "replace"))
        return digest.hexdigest()

    def of_words(self, text: str) -> Mark:
        """For a quote or message that has no lines in a source."""
        return Mark(self.text_hash(text.split("\n")))

    def text_hash(self, lines: list[str]) -> str:
        first = self.hash(lines[0])
        return first[:_SHORT] + (first if len(lines) == 1 else self.hash("\n".join(lines)))[_SHORT:]


class FileMarker:
    """Marks places in one file, hashing each line at most once."""

    def __init__(self, marker: Marker, source: SourceText) -> None:
        self._marker = marker
        self._indented = source.lines
        self._lines = source.raw.lines
        self._short: dict[int, str] = {}
        self._counts: dict[str, int] = {}
        for line in self._lines:
            self._counts[line] = self._counts.get(line, 0) + 1

    def mark(self, lines: Lines) -> Mark:
        first, end = lines.start - 1, lines.end
        twins = self._counts[self._lines[first]]
        return Mark(
            self._marker.text_hash(self._lines[first:end]),
            end - first,
            self._neighbours(range(first - 1, max(first - _REACH, -1), -1)),
            self._neighbours(range(end, min(end + _REACH, len(self._lines)))),
            self._heading(first),
            self._marker.hash("\n".join(self._lines[max(first - _WIDE, 0) : end + _WIDE]))[:_SHORT],
            twins,
        )

    def holding(self, marks: list[Mark]) -> set[str]:
        """Which of these marks' texts stand anywhere in the file."""
        heights: dict[str, set[int]] = {}
        for mark in marks:
            heights.setdefault(mark.text[:_SHORT], set()).add(mark.height)
        return {mark.text for mark in marks} & {
            self._marker.text_hash(self._lines[index : index + height])
            for index in range(len(self._lines))
            for height in heights.get(self._short_hash(index), ())
        }

    def _short_hash(self, index: int) -> str:
        if (short := self._short.get(index)) is None:
            short = self._short[index] = self._marker.hash(self._lines[index])[:_SHORT]
        return short

    def _neighbours(self, indexes: range) -> str:
        found = ""
        for index in indexes:
            if _WORD.search(self._lines[index]):
                found += self._short_hash(index)
                if len(found) == NEIGHBOURS * _SHORT:
                    break
        return found

    def _heading(self, index: int) -> str:
        depth, headings = self._depth(index), []
        for above in range(index - 1, max(index - _REACH, -1), -1):
            if depth == 0:
                break
            if self._depth(above) < depth and _WORD.search(self._lines[above]):
                depth = self._depth(above)
                headings.append(self._lines[above])
        return self._marker.hash("\n".join(headings))[:_SHORT] if headings else ""

    def _depth(self, index: int) -> int:
        line = self._indented[index]
        return len(line) - len(line.lstrip())
