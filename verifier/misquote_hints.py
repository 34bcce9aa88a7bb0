"""Explains why an exhibit was refused, and finds the nearest match. A hint is never evidence."""

import posixpath
from functools import cached_property

from verifier import limits
from verifier.anchoring import Anchor
from verifier.report import Exhibit
from verifier.source_text import SourceText, normalise
from verifier.sources import Source
from verifier.text import count, shorten
from verifier.vocabulary import Status

# A report against the wrong source refuses every quote, so the searches for hints share one budget.
_SEARCHES = 200
_SEARCHED_BYTES = 64 * limits.MB
_COMPARED_LINES = 5000


class NearMissFinder:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._searches_left = _SEARCHES
        self._bytes_left = _SEARCHED_BYTES

    def explain(self, exhibit: Exhibit, found: Anchor, text: SourceText) -> str:
        if found.status is Status.AMBIGUOUS:
            places = ", ".join(str(lines) for lines in found.candidates[:8])
            more = ", …" if len(found.candidates) > 8 else ""
            return f"The quote stands {len(found.candidates)} times, at {places}{more}; the claimed lines pick none."
        if found.status is Status.TOO_WIDE:
            return f"A quote may have {limits.QUOTE_LINES} lines and {limits.QUOTE_CHARACTERS:,} characters."
        if not (needle := normalise(exhibit.quote)):
            return f"The file has {count(len(text.lines), 'line')}."
        if self._searches_left <= 0:
            return ""
        self._searches_left -= 1
        return self._found_in_other_file(needle, exhibit.path) or _closest_line(needle, text)

    def for_missing_file(self, exhibit: Exhibit) -> str:
        if reason := self._source.why_left_out(exhibit.path):
            return f"It may be in what the source leaves out: {reason.phrase}."
        same_name_paths = self._by_name.get(posixpath.basename(exhibit.path).lower(), [])
        return f"The source has a file of that name at {', '.join(same_name_paths[:3])}." if same_name_paths else ""

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(self._source.sizes):
            by_name.setdefault(posixpath.basename(path).lower(), []).append(path)
        return by_name

    def _found_in_other_file(self, needle: str, cited: str) -> str:
        ending = posixpath.splitext(cited)[1]
        longest_line = max(needle.split("\n"), key=len).encode()
        for path, size in self._source.sizes.items():
            if path == cited or not path.endswith(ending) or not self._source.searchable(path):
                continue
            self._bytes_left -= max(size, 4096)
            if self._bytes_left < 0:
                break
            data = self._source.read(path)
            if longest_line in data and (ranges := SourceText(data).occurrences(needle)):
                return f"The quote stands in another file: {path}, line {ranges[0]}."
        return ""


def _closest_line(needle: str, text: SourceText) -> str:
    from difflib import get_close_matches

    wrong = [line for line in needle.split("\n") if line not in text.raw.text] or needle.split("\n")
    lines = [line[:200] for line in text.redacted.lines[:_COMPARED_LINES]]
    for line in get_close_matches(max(wrong, key=len)[:200], lines, n=1, cutoff=0.55):
        return f"The closest text is on line {lines.index(line) + 1}: {shorten(line, 160)}"
    return ""
