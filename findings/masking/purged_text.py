"""Recognises purged text, and the secrets that claims gave away, when they come again, without keeping them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, TypeVar

from django.utils.functional import cached_property
from msgspec.structs import replace

from findings.masking.identity_key import identity_key
from findings.masking.text_fields import joined_text, rewrite_text
from findings.models import Project
from findings.models.purges import Purge
from verifier.checking import CheckedDiscovery, CheckedRun
from verifier.exhibit_placement import PlacedExhibit
from verifier.masking.occurrences import WORD_START
from verifier.masking.redaction import MASK, KnownSecrets, redact
from verifier.recognition.line_hashes import KeyedHasher
from verifier.source_text import SourceText

ValueT = TypeVar("ValueT")

MIN_PIECE_LENGTH = 6  # Characters. Less would match all over the project.
_FINDINGS_AT_ONCE = 50


class PurgeFingerprint(NamedTuple):
    """The ends and the length pick out the few places of a text that are worth hashing."""

    first: str
    last: str
    length: int
    hash: str

    @classmethod
    def of(cls, piece: str, marker: KeyedHasher) -> "PurgeFingerprint":
        return cls(piece[0], piece[-1], len(piece), marker.hash(piece))


class _TraceSearch:
    """One pass over a text for each first character, however many traces there are."""

    def __init__(self, traces: set[PurgeFingerprint], marker: KeyedHasher, *, whole: bool) -> None:
        self._traces, self._marker, self._whole = traces, marker, whole

    def __contains__(self, piece: str) -> bool:
        return PurgeFingerprint.of(piece, self._marker) in self._traces

    def found_in(self, text: str) -> set[str]:
        return {piece for piece in set(self._candidates(text)) if piece in self} if self._traces else set()

    def _candidates(self, text: str) -> Iterator[str]:
        for pattern, ends in self._shapes:
            for start in map(re.Match.start, pattern.finditer(text)):
                pieces = ((text[start : start + length], lasts) for length, lasts in ends.items())
                yield from (piece for piece, lasts in pieces if piece[-1] in lasts)

    @cached_property
    def _shapes(self) -> list[tuple[re.Pattern[str], dict[int, str]]]:
        by_first = defaultdict[str, dict[int, str]](dict)
        for first, last, length in sorted({trace[:3] for trace in self._traces}):
            by_first[first][length] = by_first[first].get(length, "") + last
        return [(self._pattern(first, ends), ends) for first, ends in by_first.items()]

    def _pattern(self, first: str, ends: dict[int, str]) -> re.Pattern[str]:
        before, after = (f"(?<={WORD_START}.)", "(?![A-Za-z0-9])") if self._whole else ("", "")
        rest = "|".join(f".{{{length - 2}}}[{re.escape(lasts)}]" for length, lasts in ends.items())
        return re.compile(f"{re.escape(first)}{before}(?=(?:{rest}){after})", re.DOTALL)


class PurgedText:
    """All that a project's owners have purged, and the secrets that its claims gave away."""

    def __init__(self, project_id: int) -> None:
        pieces, secrets, unmasked = (set[PurgeFingerprint]() for _ in range(3))
        for by, unmasks, listed in Purge.objects.filter(project=project_id).values_list("by", "unmasks", "traces"):
            (unmasked if unmasks else pieces if by else secrets).update(map(PurgeFingerprint._make, listed))
        self._any, self.unmasked = bool(pieces or secrets), len(unmasked)
        marker = KeyedHasher(identity_key(Project.objects.get(pk=project_id)) if self._any else b"")
        self._pieces = _TraceSearch(pieces, marker, whole=False)
        self._secrets = _TraceSearch(secrets - unmasked, marker, whole=True)
        self._claimed = _TraceSearch(secrets, marker, whole=True)

    def was_claimed(self, value: str) -> bool:
        """A claim gave it away, whether or not an owner has unmasked it since."""
        return value in self._claimed

    def was_purged(self, value: str) -> bool:
        return bool(self._pieces.found_in(value))

    def found_in(self, text: str) -> tuple[set[str], set[str]]:
        """What owners purged, and what claims gave away."""
        return self._pieces.found_in(text), self._secrets.found_in(text)

    def secrets_in(self, source: SourceText) -> set[str]:
        """For `SourceText.conceal`. That skips ordinary words, so for a purged one the whole line is returned."""
        if not self._any:
            return set()
        return self._secrets.found_in(source.raw.text) | {
            piece if len(list(KnownSecrets([piece]).find(line))) == line.count(piece) else line
            for piece in self._pieces.found_in(source.raw.text)
            for line in source.raw.lines
            if piece in line
        }

    def removed_from(self, value: ValueT) -> ValueT:
        if self._any:
            value = rewrite_text(value, self._mask)
        return value

    def as_shown(self, value: ValueT) -> ValueT:
        """For frozen text. It is redacted again too, since the release that stored it may have known fewer secrets."""
        shown: ValueT = rewrite_text(value, lambda text: redact(self._mask(text)))
        return shown

    def removed_from_run(self, checked: CheckedRun) -> CheckedRun:
        """As `removed_from`, but visits only the few findings that hold something to mask."""
        if not self._any:
            return checked
        findings, waiting = list[CheckedDiscovery](), iter(checked.findings)
        while batch := list(islice(waiting, _FINDINGS_AT_ONCE)):
            findings += map(self._removed_from_finding, batch) if self._stands_in(batch) else batch
        run = self.removed_from(checked.run) if self._stands_in(checked.run) else checked.run
        return replace(checked, run=run, findings=tuple(findings))

    def _removed_from_finding(self, finding: CheckedDiscovery) -> CheckedDiscovery:
        if not self._stands_in(finding):
            return finding
        masked = self.removed_from(finding)
        return replace(masked, exhibits=tuple(map(_with_digest_of_feeds, masked.exhibits)))

    def _stands_in(self, value: object) -> bool:
        text = joined_text(value)
        return bool(self._pieces.found_in(text)) or any(KnownSecrets(self._secrets.found_in(text)).find(text))

    def _mask(self, text: str) -> str:
        if not self._any or len(text) < MIN_PIECE_LENGTH:
            return text
        text = mask_pieces(text, self._pieces.found_in(text))
        return KnownSecrets(secrets).mask(text) if (secrets := self._secrets.found_in(text)) else text


def mask_purged(text: str, project_id: int) -> str:
    return text if len(text) < MIN_PIECE_LENGTH else PurgedText(project_id).removed_from(text)


def mask_pieces(text: str, pieces: Iterable[str]) -> str:
    for piece in sorted(pieces, key=len, reverse=True):
        text = text.replace(piece, MASK)
    return text


def _with_digest_of_feeds(exhibit: PlacedExhibit) -> PlacedExhibit:
    feeds = exhibit.feeds
    return replace(exhibit, feeds=replace(feeds, digest=feeds.excerpt.digest)) if feeds and feeds.excerpt else exhibit
