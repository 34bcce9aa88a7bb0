"""Searches a whole source for quotes: for the file that holds one, or for the code that is most like it."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from math import log
from typing import NamedTuple

from verifier import limits
from verifier.anchoring import Anchor, Quoting, anchor
from verifier.code_syntax import kind_of
from verifier.masking.file_kinds import is_program
from verifier.masking.redaction import MASK
from verifier.quotes.closest import Likeness, likeness
from verifier.report import Lines
from verifier.source_text import SourceText, normalise
from verifier.sources import Source
from verifier.vocabulary import AnchorRule, Status

_NOT_WORD = bytes(byte if (chr(byte).isalnum() and byte < 128) or byte == ord("_") else 32 for byte in range(256))
_NOT_CODE = re.compile(r"(?m)(?<!\S)(?://|#|/\*|\* |@audit).*|^(?:[A-Za-z,]{1,20} ){6}.*")
_INDEXED_BYTES = 512 * limits.MB
_TRIED_FILES = 12  # For one quote. Those that have most of its words come first.
_COMPARED_FILES = 3
_HELD_FILES = 24
_PAGES = (".html", ".css")  # Documentation that a tool made repeats the code.


class Hit(NamedTuple):
    path: str
    found: Anchor


class NearMiss(NamedTuple):
    path: str
    likeness: Likeness


def _words(data: bytes) -> set[bytes]:
    return set(data.translate(_NOT_WORD).split())


def _code_words(quote: str) -> set[bytes]:
    """Without those of its comments and sentences, unless it has no others."""
    words = _words(_NOT_CODE.sub("", quote).encode(errors="replace"))
    return {word for word in words if not word.isdigit()} or _words(quote.encode(errors="replace"))


@lru_cache(maxsize=4096)
def is_code_file(path: str) -> bool:
    return is_program(path) and kind_of(path) not in _PAGES and not path.endswith(".min.js")


class SourceSearch:
    def __init__(self, source: Source, quotes: Iterable[str], quoting: Quoting) -> None:
        """`quotes` are all that may be searched for. The source is read for their words once, on first use."""
        self.source, self._quotes, self.quoting = source, quotes, quoting
        self.text = lru_cache(maxsize=_HELD_FILES)(source.text)
        self._near_misses: dict[tuple[str, str], NearMiss | None] = {}
        self._placed: dict[tuple[str, str], Anchor] = {}
        self._ranked: dict[str, list[str]] = {}
        self.unread: list[str] = []  # Files of code that could not be searched. Known after the first search.

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in sorted(self.source.sizes):
            by_name[posixpath.basename(path).lower()].append(path)
        return by_name

    def named_like(self, path: str) -> list[str]:
        return self._by_name.get(posixpath.basename(path).lower(), [])

    def ending_in(self, path: str) -> list[str]:
        return [each for each in self.named_like(path) if f"/{each}".endswith(f"/{path}")]

    def can_read(self, path: str) -> bool:
        """Code that git ignores, such as an installed library, can hold a true quote too."""
        return self.source.searchable(path) and (is_program(path) or not self.source.why_private(path))

    @cached_property
    def _files_by_word(self) -> dict[bytes, list[str]]:
        wanted = set().union(*map(_code_words, set(self._quotes)))
        found, source = defaultdict(list), self.source
        budgets = {False: _INDEXED_BYTES, True: _INDEXED_BYTES // 8}  # By whether git ignores the file.
        for path, size in sorted(source.sizes.items(), key=lambda each: not is_code_file(each[0])):
            ignored = bool(source.why_private(path))
            if size > limits.SEARCHED_FILE_BYTES or (ignored and not is_code_file(path)):
                continue
            budgets[ignored] -= size
            if not source.searchable(path) or budgets[ignored] < 0:
                self.unread += [path] * (is_code_file(path) and not ignored)
                continue
            data = self.source.read(path)
            if b"\0" in data[:1000]:
                if (text := SourceText(data, path)).binary or not is_program(path):
                    continue
                data = text.raw.text.encode()
            for word in wanted.intersection(data.translate(_NOT_WORD).split()):
                found[word].append(path)
        return found

    def files_with(self, word: str) -> list[str]:
        """The files of code that have this word of a quote."""
        return list(filter(is_code_file, self._files_by_word.get(word.encode(), ())))

    def likeliest_files(self, quote: str) -> list[str]:
        """By how many of the quote's words they have. Those with far fewer than the best are left out."""
        if quote not in self._ranked:
            scores, index = Counter[str](), self._files_by_word
            for files in filter(None, map(index.get, _code_words(quote))):
                weight = round(100 / (1 + log(len(files))))
                for path in files:
                    scores[path] += weight
            most = max(scores.values(), default=0)
            likely = [path for path, score in scores.items() if score >= 0.75 * most]
            self._ranked[quote] = sorted(likely, key=lambda path: (not is_code_file(path), -scores[path], path))
        return self._ranked[quote]

    def anchor(self, text: SourceText, quote: str, claimed: Lines | None) -> Anchor:
        """A written report's quote is asked for twice: to find its file, and to place it."""
        if (found := self._placed.get((text.path, quote))) is None:
            found = anchor(text, quote, claimed, self.quoting)
            is_settled = found.rule is AnchorRule.ONLY_MATCH or (found.status is Status.ABSENT and MASK not in quote)
            if self.quoting.long and is_settled and quote:
                self._placed[text.path, quote] = found
        return found

    def hits(self, quote: str, paths: Iterable[str], claimed: Lines | None = None) -> list[Hit]:
        """The files among these that hold the quote, once or several times."""
        tried = (Hit(path, self.anchor(self.text(path), quote, claimed)) for path in paths if self.can_read(path))
        return [each for each in tried if each.found.status.found or each.found.status is Status.AMBIGUOUS]

    def out_of_context(self, quote: str, cited: Sequence[str]) -> str:
        """A file that has the quote's text, as other code than the quote shows."""
        paths = filter(self.can_read, (*cited, *self.likeliest_files(quote)[:_COMPARED_FILES]))
        return next((path for path in paths if self.anchor(self.text(path), quote, None).why_not), "")

    def hits_anywhere(self, quote: str, *, but: Collection[str] = ()) -> list[Hit]:
        """In files of code, and else in the others."""
        likely = [path for path in self.likeliest_files(quote) if path not in but]
        code, others = [*filter(is_code_file, likely)], [path for path in likely if not is_code_file(path)]
        return self._in_first(quote, code) or self._in_first(quote, others)

    def _in_first(self, quote: str, paths: Sequence[str]) -> list[Hit]:
        """A few are tried. If one holds the quote, all are, until a second one shows that it is ambiguous."""
        hits = self.hits(quote, paths[:_TRIED_FILES])
        for path in paths[_TRIED_FILES:]:
            if len(hits) != 1:
                break
            hits += self.hits(quote, [path])
        return hits

    def near_miss(self, quote: str, cited: str = "") -> NearMiss | None:
        """The code most like the quote, if any is like it. The cited file's comes first."""
        if (quote, cited) not in self._near_misses:
            own = [cited] if cited in self.source.sizes and self.can_read(cited) else []
            found = self._nearest(quote, own)
            if not found or found.likeness.share < 1:
                likely = [path for path in self.likeliest_files(quote) if is_code_file(path)][:_COMPARED_FILES]
                other = self._nearest(quote, likely)
                found = other if other and (not found or other.likeness.share > found.likeness.share + 0.1) else found
            self._near_misses[quote, cited] = found
        return self._near_misses[quote, cited]

    def _nearest(self, quote: str, paths: Sequence[str]) -> NearMiss | None:
        shown = (path for path in paths if not self.source.why_private(path))
        files, needle = {path: self.text(path).lexed for path in shown}, normalise(quote)
        found = [NearMiss(path, each) for path, file in files.items() if (each := likeness(file, needle))]
        if not (best := max(found, key=lambda each: each.likeness.share, default=None)):
            return None
        if (
            len(files) > 1
            and not best.likeness.has_only_real_lines
            and (joined := likeness(files[best.path], needle, list(files.values())))
        ):
            best = NearMiss(best.path, joined)
        return best if best.likeness.is_alike else None
