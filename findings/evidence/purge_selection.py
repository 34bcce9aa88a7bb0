"""The text that an owner can purge: single lines, or parts of them."""

import re

from findings.errors import NotFound, Refused
from findings.masking.purged_text import MIN_PIECE_LENGTH, PurgedText
from findings.models import Excerpt, Project
from verifier.masking.claimed_secrets import assigned_values_in
from verifier.masking.redaction import MASK, redact
from verifier.masking.secret_patterns import QUOTED
from verifier.text import split_lines, storable

_MAX_PIECES = 100
_SHORTEST_REST = 3


def excerpt_of(project: Project, digest: str) -> Excerpt:
    if excerpt := Excerpt.objects.filter(project=project, digest=digest).first():
        return excerpt
    raise NotFound


def suggested_pieces(excerpt: Excerpt) -> list[str]:
    """Its literals and assigned values, which a claim or a comment tends to repeat alone, and then its own lines."""
    lines = _parts(excerpt.text)
    literals = [match["secret"].strip() for line in lines for match in re.finditer(QUOTED, line)]
    found = [*literals, *(value for line in lines for value in assigned_values_in(line)), *lines]
    return [piece for piece in dict.fromkeys(found) if _is_long_enough(piece)]


def validate_pieces(typed: str) -> list[str]:
    pieces = list(dict.fromkeys(_parts(storable(typed))))
    if not 0 < len(pieces) <= _MAX_PIECES:
        raise Refused(f"Give the text to purge, in 1 to {_MAX_PIECES} lines.")
    for piece in pieces:
        if not _is_long_enough(piece):
            raise Refused(f"“{piece}” is too short to purge: give at least {MIN_PIECE_LENGTH} characters of its line.")
    return pieces


def with_masked_forms(project: Project, pieces: list[str]) -> list[str]:
    """Where a part of a piece is masked already, the project holds the rest beside that mask."""
    forms = (redact(each) for each in PurgedText(project.pk).removed_from(pieces))
    rest = [each for each in forms if sum(map(str.isalnum, each.replace(MASK, ""))) >= _SHORTEST_REST]
    return list(dict.fromkeys([*pieces, *rest]))


def _parts(text: str) -> list[str]:
    """A mask, or the mark of a line that was cut short, is not in the source."""
    parts = (part.strip(" \t…") for line in split_lines(text) for part in line.split(MASK))
    return [part for part in parts if part]


def _is_long_enough(piece: str) -> bool:
    return len(piece) >= MIN_PIECE_LENGTH and piece not in MASK
