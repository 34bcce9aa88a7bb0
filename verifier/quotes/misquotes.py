"""Explains why an exhibit was refused, and says whether its code is invented. None of this is evidence."""

from typing import NamedTuple

from msgspec import Struct

from verifier.anchoring import Anchor, quote_limits
from verifier.code_syntax import syntax_of
from verifier.masking.redaction import redact
from verifier.quotes.difference import first_difference
from verifier.quotes.source_search import SourceSearch
from verifier.report import Exhibit, Lines
from verifier.source_text import SourceText, normalise
from verifier.text import count, shorten
from verifier.vocabulary import Status

_SEARCHES = 5000  # A report against the wrong source refuses every quote.
_NAMED = 8
INVENTED = "Nothing in this source is like it."
OTHER_SECRET = "It differs from the source only in a secret, which is masked in both."
REMOVED = "It stood in an earlier source, and is no longer there."


class ClosestCode(Struct, frozen=True, gc=False):
    path: str
    lines: Lines
    text: str  # Redacted.


class Explanation(NamedTuple):
    hint: str = ""
    invented: bool = False  # The whole source was searched, and holds nothing like the quote.
    closest: ClosestCode | None = None


class Misquotes:
    def __init__(self, search: SourceSearch) -> None:
        self._search, self._searches_left = search, _SEARCHES

    def explain(self, exhibit: Exhibit, found: Anchor, text: SourceText) -> Explanation:
        if found.status is Status.AMBIGUOUS:
            places = ", ".join(map(str, found.candidates[:_NAMED])) + ", …" * (len(found.candidates) > _NAMED)
            return Explanation(
                f"The quote stands {len(found.candidates)} times, at {places}; the claimed lines pick none."
            )
        if found.status is Status.TOO_WIDE:
            return too_wide(exhibit)
        if found.why_not:
            return Explanation(found.why_not, closest=_closest(exhibit, text, found.candidates[0]))
        if not normalise(exhibit.quote):
            return Explanation(f"The file has {count(len(text.lines), 'line')}.")
        return self.for_absent_quote(exhibit, text)

    def for_missing_file(self, exhibit: Exhibit) -> Explanation:
        if reason := self._search.source.why_left_out(exhibit.path):
            return Explanation(f"It may be in what the source leaves out: {reason.phrase}.")
        namesakes = self._search.named_like(exhibit.path)
        named = f"The source has a file of that name at {', '.join(namesakes[:3])}." if namesakes else ""
        quoted = self.for_absent_quote(exhibit) if normalise(exhibit.quote) else Explanation()
        return quoted._replace(hint=named or quoted.hint)

    def for_absent_quote(self, exhibit: Exhibit, cited: SourceText | None = None) -> Explanation:
        """`cited` is the file that the exhibit names, in which the secrets that claims gave away are masked."""
        search, quote = self._search, exhibit.quote
        self._searches_left -= 1
        if self._searches_left < 0:
            return Explanation()
        if cited or exhibit.path:
            for path, found in search.hits_anywhere(quote, but=[exhibit.path])[:1]:
                line = found.lines or found.candidates[0]
                return Explanation(f"The quote stands in another file: {path}, line {line}.")
        if not (near := search.near_miss(quote, exhibit.path)):
            if search.unread:
                return Explanation(
                    f"Nothing like it was found, but {count(len(search.unread), 'file')} could not be read."
                )
            return Explanation(INVENTED, invented=True)
        text = cited if cited and near.path == exhibit.path else search.text(near.path)
        closest, first = _closest(exhibit, text, near.likeness.lines), near.likeness.lines.start
        if (masked := redact(quote, path=near.path)) != quote and search.anchor(text, masked, None).status.found:
            return Explanation(OTHER_SECRET, closest=closest)
        if near.likeness.has_only_real_lines:
            return Explanation(
                "Each of its lines is in the source, but it skips or reorders code with no mark.", closest=closest
            )
        row = first_difference(quote, closest.text, syntax_of(near.path))
        where = f"line {first + row}" + ("" if near.path == exhibit.path else f" of {near.path}")
        return Explanation(
            f"The closest text is on {where}: {shorten(text.redacted_lines[first + row - 1].strip(), 160)}",
            closest=closest,
        )


def _closest(exhibit: Exhibit, text: SourceText, at: Lines) -> ClosestCode:
    most_lines, most_characters = quote_limits(long=bool(exhibit.citation))
    lines = text.redacted_lines[at.start - 1 : min(at.end, at.start - 1 + most_lines)]
    return ClosestCode(
        text.path, Lines(at.start, at.start + len(lines) - 1), shorten("\n".join(lines), most_characters)
    )


def too_wide(exhibit: Exhibit) -> Explanation:
    lines, characters = quote_limits(long=bool(exhibit.citation))
    return Explanation(f"A quote may have {lines} lines and {characters:,} characters.")
