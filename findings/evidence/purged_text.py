"""Recognises purged text when it comes again, without keeping it."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from findings.evidence.identity_key import identity_key
from findings.evidence.purge_selection import MIN_PIECE_LENGTH
from findings.evidence.text_fields import rewrite_text
from findings.models import Project
from findings.models.purges import Purge
from verifier.masking.redaction import MASK, KnownSecrets
from verifier.recognition.line_hashes import KeyedHasher
from verifier.source_text import SourceText

ValueT = TypeVar("ValueT")


class PurgeFingerprint(NamedTuple):
    """The ends and the length pick out the few places of a text that are worth hashing."""

    first: str
    last: str
    length: int
    hash: str

    @classmethod
    def of(cls, piece: str, marker: KeyedHasher) -> "PurgeFingerprint":
        return cls(piece[0], piece[-1], len(piece), marker.hash(piece))


class PurgedText:
    """All that a project's owners have purged."""

    def __init__(self, project_id: int) -> None:
        lists = Purge.objects.filter(project=project_id).values_list("traces", flat=True)
        traces = {PurgeFingerprint(*each) for listed in lists for each in listed}
        self._shapes = [(_candidate_pattern(trace), trace) for trace in traces]
        self._marker = KeyedHasher(identity_key(Project.objects.get(pk=project_id)) if traces else b"")

    def found_in(self, text: str) -> set[str]:
        return {
            piece
            for shape, trace in self._shapes
            for place in shape.finditer(text)
            if self._marker.hash(piece := text[place.start() : place.start() + trace.length]) == trace.hash
        }

    def secrets_in(self, source: SourceText) -> set[str]:
        """For `SourceText.conceal`. That skips ordinary words, so for one of those the whole line is returned."""
        return {
            piece if len(list(KnownSecrets([piece]).find(line))) == line.count(piece) else line
            for piece in self.found_in(source.raw.text)
            for line in source.raw.lines
            if piece in line
        }

    def removed_from(self, value: ValueT) -> ValueT:
        """A checked report, or any other value, with the purged text masked."""
        if self._shapes:
            value = rewrite_text(value, lambda text: mask_pieces(text, self.found_in(text)))
        return value


def mask_purged(text: str, project_id: int) -> str:
    return text if len(text) < MIN_PIECE_LENGTH else PurgedText(project_id).removed_from(text)


def mask_pieces(text: str, pieces: Iterable[str]) -> str:
    for piece in sorted(pieces, key=len, reverse=True):
        text = text.replace(piece, MASK)
    return text


def _candidate_pattern(trace: PurgeFingerprint) -> re.Pattern[str]:
    return re.compile(f"{re.escape(trace.first)}(?=.{{{trace.length - 2}}}{re.escape(trace.last)})")
