"""One source file as text: its lines, raw and redacted, and where a quote occurs in them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from verifier.code_syntax import PLAIN, syntax_of
from verifier.code_tokens import CodeTokens, token_offsets, tokenise
from verifier.directives import find_directives
from verifier.masking import redaction
from verifier.report import Columns, Lines, Span
from verifier.text import decode, has_byte_order_mark, split_lines, storable, unify_newlines

_BLANKS = " \t"


def normalise(quote: str) -> str:
    """Drops all that anchoring ignores: line endings, blank lines around, and spaces at either end of a line."""
    quote = storable(quote).removeprefix("\ufeff")  # As the source's own text is.
    if "\n" not in quote and "\r" not in quote:
        return quote.strip(_BLANKS)
    return "\n".join(line.strip(_BLANKS) for line in split_lines(quote)).strip("\n")


class SearchableLines:
    """Lines prepared for search."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = [line.strip(_BLANKS) for line in lines]
        self.text = "\n".join(self.lines)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def ranges(self, needle: str) -> Iterator[Lines]:
        """Each range of lines that holds a normalised quote. Repeats within one range count once."""
        height = needle.count("\n")
        position = self.text.find(needle)
        while position >= 0:
            line = bisect_right(self._starts, position)
            yield Lines(line, line + height)
            position = self.text.find(needle, self._starts[line])


class SourceText:
    def __init__(self, data: bytes, path: str = "") -> None:
        """`path` tells the language, without which comments cannot be told from code."""
        self._data, self.path = data, path
        self.binary = b"\0\0" in data[:8192] and not has_byte_order_mark(data)
        self._text = unify_newlines(storable(decode(data)))
        self.lines = split_lines(self._text)
        self.raw = SearchableLines(self.lines)
        self._concealed: set[str] = set()
        self._occurrences: dict[str, list[Lines]] = {}

    @cached_property
    def code(self) -> CodeTokens:
        return tokenise(self._text, syntax_of(self.path))

    @cached_property
    def token_offsets(self) -> list[int]:
        return token_offsets(self._text, syntax_of(self.path))

    @cached_property
    def line_offsets(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    @cached_property
    def plain_tokens(self) -> CodeTokens:
        """With the words of its comments."""
        return tokenise(self._text, PLAIN)

    @cached_property
    def directives(self) -> list[tuple[int, str]]:
        return find_directives(self._text, self.code)

    def conceal(self, secrets: Iterable[str]) -> None:
        """Also masks these, which no pattern would find."""
        self._concealed.update(secrets)
        self._occurrences.clear()
        for stale in ("_secrets", "_secrets_by_line", "redacted_lines", "redacted"):
            vars(self).pop(stale, None)

    @cached_property
    def _secrets(self) -> list[redaction.SecretSpan]:
        found = redaction.find_secrets(self._text)
        repeated = filter(redaction.is_distinctive, {self._text[start:end] for start, end in found})
        known = redaction.KnownSecrets([*self._concealed, *repeated])
        return redaction.merge_spans([*found, *known.find(self._text)]) if known else found

    @cached_property
    def redacted_lines(self) -> list[str]:
        """As many lines as `lines`. Only these may be shown, stored or sent."""
        return split_lines(redaction.mask(self._text, self._secrets)) if self._secrets else self.lines

    @cached_property
    def redacted(self) -> SearchableLines:
        return SearchableLines(self.redacted_lines) if self._secrets else self.raw

    @cached_property
    def _secrets_by_line(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        line, position = 1, 0
        for start, end in self._secrets:
            line += self._text.count("\n", position, start)
            position = start
            found.setdefault(line, []).append(self._text[start:end])
        return found

    def secrets_on(self, lines: Lines) -> list[str]:
        if not (by_line := self._secrets_by_line):
            return []
        numbers = range(lines.start, min(lines.end, len(self.lines)) + 1)
        return [secret for line in numbers for secret in by_line.get(line, ())]

    def occurrences(self, needle: str) -> list[Lines]:
        """In order. A quote is found whether it holds the secret or the mask."""
        if (found := self._occurrences.get(needle)) is None:
            found = list(self.raw.ranges(needle))
            if redaction.MASK in needle and self._secrets:
                found = sorted({*found, *self.redacted.ranges(needle)})
            self._occurrences[needle] = found
        return found

    def holds(self, lines: Lines) -> bool:
        return 1 <= lines.start <= lines.end <= len(self.lines)

    def lines_of(self, span: Span) -> Lines:
        """The lines of an offset. One past the end gives a line that does not exist."""
        whole = self._counted_as(span)
        if span.offset > len(whole):
            return Lines(len(self.lines) + 1, len(self.lines) + 1)
        start = unify_newlines(whole[: span.offset]).count("\n") + 1
        inside = unify_newlines(whole[span.offset : span.offset + span.length]).rstrip("\n")
        return Lines(start, start + inside.count("\n"))

    def columns_of(self, span: Span) -> Columns:
        whole = self._counted_as(span)
        start, end = (at - whole.rfind("\n", 0, at) for at in (span.offset, span.offset + span.length))
        return Columns(start, None if end == 1 else end)

    def _counted_as(self, span: Span) -> str:
        return self._data.decode("latin-1") if span.in_bytes else decode(self._data)
