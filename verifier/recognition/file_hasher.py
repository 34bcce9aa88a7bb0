"""Works out the `LocationHashes` of places in one file."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cached_property
from itertools import repeat
from operator import add

from msgspec.structs import replace

from verifier import limits
from verifier.recognition.cited_statement import cited_statement
from verifier.recognition.feed_hashes import FeedHasher, SinkFeeds
from verifier.recognition.line_hashes import NEIGHBOURS, SHORT_HASH_LENGTH, CodeHashes, KeyedHasher, LocationHashes
from verifier.recognition.token_spans import TokenSpan, hash_span
from verifier.report import Exhibit, Lines
from verifier.source_text import SourceText

_WIDE_CONTEXT_LINES = 12
_NEIGHBOUR_SEARCH_LINES = 200  # How far to look for a neighbour.
_NEIGHBOURS_LENGTH = NEIGHBOURS * SHORT_HASH_LENGTH
_WORD = re.compile(r"\w")
_NO_HEADING = ")]{#/*"  # The end of a long signature, a brace on its own line, or a comment.
_COMMENT_SIGN = re.compile(r"#|//|/\*|--")


class FileHasher:
    """Hashes locations in one file."""

    def __init__(self, hasher: KeyedHasher, source: SourceText) -> None:
        self._hasher, self._source = hasher, source
        self._lines = _LineHasher(hasher, source.raw.compared.lines, self._indents)
        self._feeds = FeedHasher(hasher, source)
        self._marks: dict[Lines, LocationHashes] = {}
        self._fed: dict[Lines, SinkFeeds | None] = {}
        self._comments: dict[tuple[int, int], str] = {}

    def mark(self, lines: Lines) -> LocationHashes:
        if (mark := self._marks.get(lines)) is None:
            mark = self._lines.mark(lines.start - 1, lines.end)
            if self._source.path:
                mark = replace(
                    mark,
                    span=self.span(lines),
                    code=self._code(lines),
                    comments=self.comments(lines),
                    beyond=self._beyond(lines),
                )
            self._marks[lines] = mark
        return mark

    def mark_exhibit(self, lines: Lines, exhibit: Exhibit) -> LocationHashes:
        """`lines` are where it was found."""
        mark = self.mark(lines)
        if mark.code and (index := self._cited(lines, exhibit)) is not None:
            return replace(
                mark, code=replace(mark.code, cited=self._hasher.short_hash(self._source.code.statements[index]))
            )
        return mark

    def feeds(self, lines: Lines, exhibit: Exhibit | None = None) -> SinkFeeds | None:
        """What feeds a sink on these lines."""
        if not exhibit or (index := self._cited(lines, exhibit)) is None:
            if lines not in self._fed:
                self._fed[lines] = self._feeds.feeds(lines)
            return self._fed[lines]
        tokens, offsets = self._source.code.tokens_of(range(index, index + 1)), self._source.token_offsets
        return self._feeds.feeds(lines, range(offsets[tokens.start], offsets[tokens[-1]] + 1))

    def _beyond(self, lines: Lines) -> tuple[str, str]:
        all_lines, near, far = self._source.raw.compared.lines, NEIGHBOURS + 1, 2 * NEIGHBOURS + 2
        above = "".join(all_lines[max(lines.start - 1 - far, 0) : max(lines.start - 1 - near, 0)])
        below = "".join(all_lines[lines.end + near : lines.end + far])
        return above and self._hasher.short_hash(above), below and self._hasher.short_hash(below)

    def _cited(self, lines: Lines, exhibit: Exhibit) -> int | None:
        code = self.mark(lines).code
        return cited_statement(self._source, lines, exhibit) if code and code.parts else None

    def span(self, lines: Lines) -> TokenSpan | None:
        """None for blank lines."""
        code = self._source.code
        if in_comment := not (indexes := code.on(lines)):
            code = self._source.plain_tokens
            indexes = code.on(lines)
        tokens = code.tokens[indexes.start : indexes.stop]
        return hash_span(tokens, self._hasher.hash, in_comment=in_comment) if tokens else None

    @cached_property
    def code_hash(self) -> str:
        """Comments and formatting do not change it."""
        return self._hasher.hash("\0".join(self._source.code.statements))[: 2 * SHORT_HASH_LENGTH]

    @cached_property
    def directives(self) -> str:
        """A hash of all that may silence a tool in this file. Empty if there is nothing."""
        found = [directive for _, directive in self._source.directives]
        return self._hasher.short_hash("\n".join(found)) if found else ""

    def directives_above(self, lines: Lines) -> int:
        """This changes when code moves into a silenced block."""
        return bisect_left(self._source.directives, (lines.start,))

    def _code(self, lines: Lines) -> CodeHashes | None:
        code = self._source.code
        if not (indexes := code.on(lines)):
            return None
        statements = code.statements_of(indexes)
        whole, parts = code.tokens_of(statements), ""
        if len(statements) > lines.end - lines.start + 1:
            worded = set(filter(_WORD.search, code.statements[statements.start : statements.stop]))
            if len(worded) > lines.end - lines.start + 1:
                parts = "".join(sorted(map(self._hasher.short_hash, worded))[: limits.QUOTE_LINES])
        return CodeHashes(
            self._statements.mark(statements.start, statements.stop),
            self.code_hash,
            indexes.start,
            indexes.start - whole.start,
            parts,
            self.directives,
            self.directives_above(lines),
        )

    def comments(self, lines: Lines) -> str:
        """A hash of the lines with a comment, in and directly above the statements on `lines`. Empty if there are none.

        A comment's sign in a string counts too, since this is only ever a reason to doubt a fix.
        """
        code, all_lines, whole = self._source.code, self._source.raw.compared.lines, lines
        if indexes := code.on(lines):
            whole = code.lines_of(code.tokens_of(code.statements_of(indexes)))
        first = max(min(whole.start, lines.start) - 1, lines.start - limits.QUOTE_LINES, 1)
        last = min(max(whole.end, lines.end), lines.end + limits.QUOTE_LINES)
        last += last < len(all_lines) and all_lines[last].startswith(")")  # A wrapping bracket is no token.
        if (first, last) not in self._comments:
            commented = "".join(filter(_COMMENT_SIGN.search, all_lines[first - 1 : last]))
            self._comments[first, last] = self._hasher.short_hash(commented) if commented else ""
        return self._comments[first, last]

    @cached_property
    def _indents(self) -> list[int]:
        lines = self._source.compared_lines
        return [len(line) - len(bare) for line, bare in zip(lines, map(str.lstrip, lines, repeat(" \t")), strict=True)]

    @cached_property
    def _statements(self) -> "_LineHasher":
        code = self._source.code
        depths = code.block_depths
        if not code.braces:
            by_start = dict(zip(code.line_starts, self._indents, strict=False))
            indents, indent = [], 0
            for start in code.statement_starts:  # One that begins in mid-line has the indent of the one before it.
                indents.append(indent := by_start.get(start, indent))
            depths = list(map(add, depths, indents))
        return _LineHasher(self._hasher, code.statements, depths)


def with_span_of(mark: LocationHashes, excerpt: str, path: str, hasher: KeyedHasher) -> LocationHashes:
    """Adds the span to the mark of a quote, or one that was stored without. Not if the excerpt is masked or cut."""
    text = SourceText(excerpt.encode(), path)
    if not text.lines or hasher.text_hash(text.raw.lines) != mark.text:
        return mark
    return replace(mark, span=FileHasher(hasher, text).span(Lines(1, len(text.lines))))


class _LineHasher:
    """Hashes ranges of lines, and each line at most once."""

    def __init__(self, hasher: KeyedHasher, lines: list[str], indents: list[int]) -> None:
        self._hasher = hasher
        self._indents = indents
        self._lines = lines
        self._counts = Counter(self._lines)
        self._short_hashes: dict[str, str] = {}
        self._headings: dict[int, str] = {-1: ""}
        self._marks: dict[tuple[int, int], LocationHashes] = {}
        self._repeat_cache: dict[tuple[str, int], dict[int, tuple[int, int, int]]] = {}

    def mark(self, first: int, end: int) -> LocationHashes:
        if (mark := self._marks.get((first, end))) is None:
            mark = self._marks[first, end] = self._mark(first, end)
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
                :SHORT_HASH_LENGTH
            ],
            twins,
            siblings,
            order,
            self._unique_line_hashes(first, end) if end - first > 1 else "",
        )

    def _short_hash(self, line: str) -> str:
        """Empty for a line without a word, since a lone brace does not identify a location."""
        short = self._short_hashes[line] = self._hasher.hash(line)[:SHORT_HASH_LENGTH] if _WORD.search(line) else ""
        return short

    def _neighbours(self, indexes: range, own: str) -> str:
        """Skips lines equal to `own`, so that two adjacent copies get the same neighbours."""
        found, lines, known = "", self._lines, self._short_hashes.get
        for index in indexes:
            if (line := lines[index]) and line != own:
                found += known(line) or self._short_hash(line)
                if len(found) == _NEIGHBOURS_LENGTH:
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
        if not self._indents[index] and self._lines[index][:1] not in _NO_HEADING:
            return ""  # At the top level, which spares a pass over the file.
        unhashed, parent = [], self._parents[index]
        while parent not in self._headings:
            unhashed.append(parent)
            parent = self._parents[parent]
        heading = self._headings[parent]
        for parent in reversed(unhashed):
            heading = self._headings[parent] = self._hasher.hash(heading + self._lines[parent])[:SHORT_HASH_LENGTH]
        return heading

    @cached_property
    def _parents(self) -> list[int]:
        """For each line, the one that it is indented under, or -1."""
        parents, depths, open_lines = [], [-1], [-1]
        for index, (depth, line) in enumerate(zip(self._indents, self._lines, strict=True)):
            if line and line[0] not in _NO_HEADING:
                while depths[-1] >= depth:
                    del depths[-1], open_lines[-1]
                parents.append(open_lines[-1])
                depths.append(depth)
                open_lines.append(index)
            else:
                parents.append(open_lines[-1])
        return parents
