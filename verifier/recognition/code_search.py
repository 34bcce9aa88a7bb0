"""Finds earlier locations in a file by their hashes: as the same text, the same tokens or the same statements."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from verifier.recognition.line_hashes import KeyedHasher, LocationHashes
from verifier.recognition.token_spans import SpanSearch
from verifier.report import Lines
from verifier.source_text import SourceText

_LAST_COMMENT = re.compile(r"(.*)[ \t](?:#|//|/\*|--|<!--)")


def search_keys(mark: LocationHashes) -> list[str]:
    """The keys under which `CodeSearch.find` lists a location, the most exact first."""
    return [*([mark.span.digest] if mark.span else []), mark.text, *([mark.code.statements.text] if mark.code else [])]


class CodeSearch:
    """Prepared once for many files. `statements` are short hashes of single ones to find too, each under its hash."""

    def __init__(self, hasher: KeyedHasher, marks: Collection[LocationHashes], statements: Iterable[str] = ()) -> None:
        self._hasher, self._statements = hasher, set(statements)
        self._line_heights = _heights(marks)
        self._statement_heights = _heights(mark.code.statements for mark in marks if mark.code)
        spans = [mark.span for mark in marks if mark.span]
        self._in_code = SpanSearch((span for span in spans if not span.in_comment), hasher.hash)
        self._in_comments = SpanSearch((span for span in spans if span.in_comment), hasher.hash)

    def find(self, source: SourceText) -> dict[str, set[Lines]]:
        found = defaultdict(set)
        for key, lines in self._occurrences(source):
            found[key].add(lines)
        return dict(found)

    def _occurrences(self, source: SourceText) -> Iterator[tuple[str, Lines]]:
        # Cutting a line's last comment off finds the line even where the tokeniser misreads its language.
        lines, code = source.raw.compared.lines, source.code
        cut = [found[1].rstrip() if (found := _LAST_COMMENT.match(line)) else line for line in lines]
        for version in (lines, cut) if cut != lines else (lines,):
            for key, rows in self._ranges(version, self._line_heights):
                yield key, Lines(rows.start + 1, min(rows.stop, len(lines)))
        for key, rows in self._ranges(code.statements, self._statement_heights):
            yield key, code.lines_of(code.tokens_of(rows))
        for index, statement in enumerate(code.statements if self._statements else ()):
            if (key := self._hasher.short_hash(statement)) in self._statements:
                yield key, code.lines_of(code.tokens_of(range(index, index + 1)))
        if self._in_code:
            yield from ((key, code.lines_of(indexes)) for key, indexes in self._in_code.find(code.tokens))
        if self._in_comments:
            plain = source.plain_tokens
            yield from ((key, plain.lines_of(indexes)) for key, indexes in self._in_comments.find(plain.tokens))

    def _ranges(self, lines: list[str], heights: dict[str, set[int]]) -> Iterator[tuple[str, range]]:
        """The text hash of every range whose first line and line count are sought."""
        sought = {line: heights.get(self._hasher.short_hash(line), ()) for line in set(lines)}
        for index, line in enumerate(lines):
            for height in sought[line]:
                yield self._hasher.text_hash(lines[index : index + height]), range(index, index + height)


def places_of(mark: LocationHashes, source: SourceText, hasher: KeyedHasher) -> set[Lines]:
    found = CodeSearch(hasher, [mark]).find(source)
    return next((found[key] for key in search_keys(mark) if key in found), set())


def _heights(marks: Iterable[LocationHashes]) -> dict[str, set[int]]:
    heights = defaultdict(set)
    for mark in marks:
        heights[mark.first_line].add(mark.height or 1)  # A quote is found by its tokens, unless it is one whole line.
    return dict(heights)
