"""Keyed hashes of an exhibit and its surroundings, by which a later run recognises it.

They are taken twice: of the file's lines, and of its statements as code tokens, which a reformatting does not change.
The hashes are of the unmasked text, so two passwords differ and a new redaction pattern changes nothing.
The key keeps a short password from being guessed from its hash.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from hashlib import blake2b
from itertools import repeat
from operator import add

from msgspec import Struct
from msgspec.structs import replace

from verifier import limits
from verifier.recognition.token_spans import TokenSpan, hash_span
from verifier.report import Lines
from verifier.source_text import SourceText

NEIGHBOURS = 3
_WIDE_CONTEXT_LINES = 12
_NEIGHBOUR_SEARCH_LINES = 200  # How far to look for a neighbour.
_WORD = re.compile(r"\w")
_SHORT_HASH_LENGTH = 8
_NO_HEADING = ")]{#/*"  # The end of a long signature, a brace on its own line, or a comment.
_COMMENT_SIGN = re.compile(r"#|//|/\*|--")


class CodeHashes(Struct, frozen=True, array_like=True, gc=False):
    """A location as part of its file's code."""

    statements: "LocationHashes"  # Of the statements that it touches, with statements in place of lines.
    file: str  # Of all the file's code.
    start: int  # The index of its first token in the file,
    offset: int  # and in its first statement.
    parts: str = ""  # If it has more statements than lines: short hashes of them, or of a sample.

    def part_hashes(self) -> set[str]:
        return set(_split_hashes(self.parts or self.statements.first_line))


class LocationHashes(Struct, frozen=True, array_like=True, gc=False):
    """Stored, so fields are only ever added at the end, with defaults."""

    # Its first characters hash the first line alone, so that a file can be searched for it quickly. Decisions name an
    # exhibit by this hash, so a stored exhibit keeps it through a reformatting.
    text: str
    height: int = 0  # Lines of source; 0 where the mark is of a quote or a message instead.
    before: str = ""  # Short hashes of the nearest other lines that hold a word, nearest first, end to end.
    after: str = ""
    heading: str = ""  # A hash of the lines that it is indented under.
    wide: str = ""  # A hash of it together with the 12 lines on each side.
    twins: int = 1  # How often its text occurs in the file.
    siblings: int = 1  # How often it occurs under the same heading.
    order: int = 0  # How many of those siblings come before it.
    rows: str = ""  # If it has several lines: short hashes of those that occur only once in the file.
    span: TokenSpan | None = None  # Release 0.1.0 stored none of the fields from here on.
    code: CodeHashes | None = None  # None also for lines that hold only a comment.
    comments: str | None = None  # See `FileHasher.comments`.

    @property
    def first_line(self) -> str:
        return self.text[:_SHORT_HASH_LENGTH]

    def same_code(self, other: "LocationHashes") -> bool:
        """The two differ at most in their formatting, and in where their lines cut a statement."""
        if self.text == other.text or (self.span and self.span == other.span) or self.same_place(other):
            return True
        ours, theirs = self.code, other.code
        return bool(
            ours
            and theirs
            and ours.statements.text == theirs.statements.text
            and self._meets(ours.offset, other, theirs.offset)
        )

    def same_place(self, other: "LocationHashes") -> bool:
        """They overlap, in a file whose code is unchanged."""
        ours, theirs = self.code, other.code
        return bool(ours and theirs and ours.file == theirs.file and self._meets(ours.start, other, theirs.start))

    def _meets(self, start: int, other: "LocationHashes", other_start: int) -> bool:
        assert self.span and other.span
        return start < other_start + other.span.length and other_start < start + self.span.length

    def unique_line_hashes(self) -> set[str]:
        """Two locations that share one of these hashes overlap, however the rest of their file has changed."""
        return {self.first_line} if self.height == 1 and self.twins == 1 else set(_split_hashes(self.rows))

    def nearest(self) -> tuple[str, str]:
        return self.before[:_SHORT_HASH_LENGTH], self.after[:_SHORT_HASH_LENGTH]

    def neighbours(self) -> set[str]:
        """Both lines and statements."""
        own = set(_split_hashes(self.before + self.after))
        return own | self.code.statements.neighbours() if self.code else own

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

    def short_hash(self, text: str) -> str:
        return self.hash(text)[:_SHORT_HASH_LENGTH]

    def text_hash(self, lines: list[str]) -> str:
        first = self.hash(lines[0])
        return (
            first if len(lines) == 1 else first[:_SHORT_HASH_LENGTH] + self.hash("\n".join(lines))[_SHORT_HASH_LENGTH:]
        )


class FileHasher:
    """Hashes locations in one file."""

    def __init__(self, hasher: KeyedHasher, source: SourceText) -> None:
        self._hasher, self._source = hasher, source
        self._lines = _LineHasher(hasher, source.raw.lines, self._indents)
        self._marks: dict[Lines, LocationHashes] = {}
        self._comments: dict[tuple[int, int], str] = {}

    def mark(self, lines: Lines) -> LocationHashes:
        if (mark := self._marks.get(lines)) is None:
            mark = self._lines.mark(lines.start - 1, lines.end)
            if self._source.path:
                mark = replace(mark, span=self.span(lines), code=self._code(lines), comments=self.comments(lines))
            self._marks[lines] = mark
        return mark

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
        return self._hasher.hash("\0".join(self._source.code.statements))[: 2 * _SHORT_HASH_LENGTH]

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
        )

    def comments(self, lines: Lines) -> str:
        """A hash of the lines with a comment, in and directly above the statements on `lines`. Empty if there are none.

        A comment's sign in a string counts too, since this is only ever a reason to doubt a fix.
        """
        code, all_lines, whole = self._source.code, self._source.raw.lines, lines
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
        lines = self._source.lines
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
    """Adds the span to a mark that was stored without one, unless its excerpt is masked or cut."""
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
                :_SHORT_HASH_LENGTH
            ],
            twins,
            siblings,
            order,
            self._unique_line_hashes(first, end) if end - first > 1 else "",
        )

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
