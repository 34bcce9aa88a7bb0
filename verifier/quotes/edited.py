"""Finds a quote that has the source's code tokens, in order, with only notes, markers and marked cuts between."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from msgspec import Struct

from verifier import limits
from verifier.quotes.lexed_file import IS_WORDED, LexedFile, depths_of, squeezed
from verifier.quotes.markup import Freedom, Reading, Remark, read_quote
from verifier.report import Lines
from verifier.text import shorten

_FEWEST_TOKENS = 3
_MOST_PLACES = 50  # Of a quote's first piece, and of its last. With more, it is ambiguous anyway.
_NEARBY_LINES = 3
_NOTE_CHARACTERS = 1000
_COMMENT_SIGNS = re.compile(r"(?m)^[ \t]*(?:/[/*]+|#+|--|\*+|<!--)|\*/$")


class Note(Struct, frozen=True, array_like=True, gc=False):
    row: int  # The exhibit's line that it belongs to, from 0.
    text: str


class Edits(Struct, frozen=True, gc=False, omit_defaults=True):
    """What a report did to the code that it quotes. Rows count from 0, so they hold when the code moves."""

    notes: tuple[Note, ...] = ()
    cut: tuple[int, ...] = ()  # The rows of which it left out some code, or all.


class EditedMatch(NamedTuple):
    lines: Lines
    edits: Edits


class EditedMatches(NamedTuple):
    matches: Sequence[EditedMatch] = ()
    first_number: int | None = None  # In the quote's gutter.


def find_edited(file: LexedFile, quote: str) -> EditedMatches:
    """`quote` is normalised. The most literal reading that fits is taken."""
    tried = set()
    for freedom in Freedom:
        reading = read_quote(quote, file.syntax, freedom)
        key = reading.tokens, reading.cuts
        if key in tried or len(reading.tokens) < _FEWEST_TOKENS or not any(map(IS_WORDED, reading.tokens)):
            continue
        tried.add(key)
        marked = (each.after for each in reading.remarks if each.marks_cut and squeezed(each.text) not in file.squeezed)
        bounds = sorted({0, len(reading.tokens), *reading.cuts, *marked})
        pieces = [range(start, stop) for start, stop in pairwise(bounds)]
        chains = list(_chains(file, reading, pieces))
        if len(chains) > 1 and len(pieces) > 1:
            chains = [each for each in chains if _is_plausible(file, reading, pieces, each)] or chains
        matches = (_match(file, reading, pieces, starts) for starts in chains)
        if found := list(filter(None, matches)):
            return EditedMatches(found, reading.first_number)
    return EditedMatches()


def _chains(file: LexedFile, reading: Reading, pieces: list[range]) -> Iterator[list[int]]:
    """Where each piece begins, for every way to place the first and the last. Those between come as early as can be."""
    first, *rest = (reading.tokens[piece.start : piece.stop] for piece in pieces)
    if not all(map(file.holds, (first, *rest))):
        return
    for start in islice(file.find(first), _MOST_PLACES * (1 if rest else 20)):
        if not rest:
            yield [start]
            continue
        stop = file.on_lines(1, file.lines[start] + limits.LONG_QUOTE_LINES - 1).stop
        starts, position = [start], start + len(first)
        for piece in rest[:-1]:
            if (found := next(file.find(piece, position, stop), None)) is None:
                break
            starts.append(found)
            position = found + len(piece)
        else:
            yield from ([*starts, last] for last in islice(file.find(rest[-1], position, stop), _MOST_PLACES))


def _match(file: LexedFile, reading: Reading, pieces: list[range], starts: list[int]) -> EditedMatch | None:
    first, last = starts[0], starts[-1] + len(pieces[-1]) - 1
    lines = Lines(file.lines[first], file.last_line_of(last))
    if reading.whole_lines and file.on_lines(*lines) != range(first, last + 1):
        return None
    skipped = [
        range(start + len(piece), after) for piece, (start, after) in zip(pieces, pairwise(starts), strict=False)
    ]
    placed = [start + offset for piece, start in zip(pieces, starts, strict=True) for offset in range(len(piece))]
    around = file.squeezed_around(lines) if reading.remarks else ""
    added = [each for each in reading.remarks if squeezed(each.text.removeprefix("/* ")) not in around]
    if added and _hides_code(file, added, set(placed), lines):
        return None
    notes = [
        Note(file.lines[placed[min(each.after - each.trailing, len(placed) - 1)]] - lines.start, _words(each))
        for each in added
        if not each.marks_cut or IS_WORDED(each.text)
    ]
    real_cuts = (each for each in skipped if "".join(file.tokens[each.start : each.stop]) != "...")
    cut = sorted({file.lines[index] - lines.start for each in real_cuts for index in each})
    return EditedMatch(lines, Edits(tuple(notes), tuple(cut)))


def _words(remark: Remark) -> str:
    return shorten(remark.text.strip(), _NOTE_CHARACTERS)


def _is_plausible(file: LexedFile, reading: Reading, pieces: list[range], starts: list[int]) -> bool:
    """No cut leaves a block that the quote stays in, and a last closing bracket closes its own."""
    own, theirs = depths_of(reading.tokens), file.depths
    base, end = theirs[starts[0]], starts[-1] + len(pieces[-1])
    for piece, (start, after) in zip(pieces, pairwise(starts), strict=False):
        if own[piece.stop] > 0 and min(theirs[start + len(piece) : after + 1]) < base + own[piece.stop]:
            return False
    return own[-1] >= own[-2] or theirs[end] == base + own[-1]


def _hides_code(file: LexedFile, added: list[Remark], placed: set[int], lines: Lines) -> bool:
    """One of the reporter's comments begins with code that is live in the source, as when a guard is commented out."""
    left: dict[int, str] = {}
    for index in sorted(set(file.on_lines(lines.start - _NEARBY_LINES, lines.end + _NEARBY_LINES)) - placed):
        left[file.lines[index]] = left.get(file.lines[index], "") + squeezed(file.tokens[index])
    live = tuple(code for code in left.values() if IS_WORDED(code) and not code.isalpha())
    bodies = (line for each in added for line in _COMMENT_SIGNS.sub("", each.text).split("\n"))
    return any(squeezed(body).startswith(live) for body in bodies)
