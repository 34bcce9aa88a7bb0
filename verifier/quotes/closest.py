"""The code in a file that is most like a quote which is not in it. It tells a misquote from an invention."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, islice
from math import log
from operator import itemgetter
from typing import NamedTuple

from verifier.quotes.lexed_file import IS_WORDED, LexedFile
from verifier.quotes.markup import Freedom, Reading, read_quote
from verifier.report import Lines

_ALIKE = 0.6  # The share of a quote's letters that must stand in the source, each token beside the same neighbour.
_ALIKE_WITH_A_LINE = 0.45  # Where one of its lines is the source's, whole.
_TELLING_LINES = 4  # With so many, the rest may be anything.
_TELLING_TOKENS = 5  # A shorter line, such as `return;`, is in any file.
_SPARE_LINES = 12  # For the lines that a quote skips with no mark.
_MOST_LINES = 300  # A word on more lines says nothing about the place.


class Likeness(NamedTuple):
    lines: Lines
    share: float
    is_alike: bool
    has_only_real_lines: bool  # So it skips or reorders code, and changes none.


def likeness(file: LexedFile, quote: str, others: Sequence[LexedFile] = ()) -> Likeness | None:
    """`quote` is normalised. A line that stands in one of `others` counts too: people join lines of several files."""
    reading = read_quote(quote, file.syntax, Freedom.FREE)
    if not (window := _busiest_lines(file, reading)):
        return None
    indexes, tokens = file.on_lines(*window), reading.tokens
    near = file.tokens[indexes.start : indexes.stop]
    shared = [False] * len(tokens)
    for step in (1, 2):
        pairs = set(zip(near, near[step:], strict=False))
        for index, pair in enumerate(zip(tokens, tokens[step:], strict=False)):
            if pair in pairs:
                shared[index] = shared[index + step] = True
    real, telling = True, 0
    for _, group in groupby(range(len(tokens)), reading.rows.__getitem__):
        row = list(group)
        line = tokens[row[0] : row[-1] + 1]
        stands = any(each.holds(line) for each in (file, *others))
        real &= stands
        if stands and len(row) >= _TELLING_TOKENS:
            telling += 1
            shared[row[0] : row[-1] + 1] = [True] * len(row)
    weights = [len(token) if IS_WORDED(token) else 0.5 for token in tokens]
    share = sum(weight for weight, is_shared in zip(weights, shared, strict=True) if is_shared) / sum(weights)
    one_token_off = len(tokens) >= _TELLING_TOKENS - 1 and shared.count(False) <= 1
    is_alike = share >= (_ALIKE_WITH_A_LINE if telling else _ALIKE) or one_token_off or telling >= _TELLING_LINES
    return Likeness(_aligned(file, reading, window), share, is_alike, real)


def _busiest_lines(file: LexedFile, reading: Reading) -> Lines | None:
    """The shortest stretch, of a few times the quote's height at most, that has most of its rarer words."""
    places = {
        word: lines for word in set(reading.tokens) if 0 < len(lines := file.lines_by_word.get(word, ())) <= _MOST_LINES
    }
    weights = {word: min(len(word), 20) / (1 + log(len(lines))) for word, lines in places.items()}
    for tokens in _lines_of(reading):  # A whole line says more than its words do.
        found = [file.lines[index] for index in islice(file.find(tokens), _MOST_LINES)] if len(tokens) > 1 else []
        if found and any(map(IS_WORDED, tokens)):
            places[key := "\0".join(tokens)], weights[key] = found, 4 * len(tokens) / (1 + log(len(found)))
    events = sorted({(line, word) for word, lines in places.items() for line in lines})
    height = 2 * (reading.rows[-1] - reading.rows[0]) + 30 * len(reading.cuts) + _SPARE_LINES if events else 0
    inside, score, low = Counter[str](), 0.0, 0
    best: tuple[float, int, Lines] | None = None
    for line, word in events:
        score += 0 if inside[word] else weights[word]
        inside[word] += 1
        while events[low][0] <= line - height or inside[events[low][1]] > 1:
            inside[leaving := events[low][1]] -= 1
            score -= 0 if inside[leaving] else weights[leaving]
            low += 1
        if not best or (round(score, 6), events[low][0] - line) > best[:2]:
            best = round(score, 6), events[low][0] - line, Lines(events[low][0], line)
    return _widened(file, reading, best[2]) if best else None


def _widened(file: LexedFile, reading: Reading, core: Lines) -> Lines:
    """The quote's first and last lines may have no word of their own."""
    spare = max(reading.rows[-1] - reading.rows[0] - (core.end - core.start), 0)
    return Lines(max(core.start - spare, 1), min(core.end + spare, file.lines[-1]))


def _aligned(file: LexedFile, reading: Reading, window: Lines) -> Lines:
    """The window without the lines at its ends that the quote does not reach."""
    own = _lines_of(reading)
    words = set(filter(IS_WORDED, reading.tokens))

    def is_quoted(line: int) -> bool:
        tokens = tuple(file.tokens[index] for index in file.on_lines(line, line))
        worded = list(filter(IS_WORDED, tokens))
        return tokens in own or (bool(worded) and 2 * sum(word in words for word in worded) >= len(worded))

    start = next(filter(is_quoted, range(window.start, window.end + 1)), window.start)
    return Lines(start, next(filter(is_quoted, range(window.end, start - 1, -1)), window.end))


def _lines_of(reading: Reading) -> set[tuple[str, ...]]:
    rows = groupby(zip(reading.rows, reading.tokens, strict=True), itemgetter(0))
    return {tuple(token for _, token in row) for _, row in rows}
