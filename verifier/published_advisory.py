"""Computes a published advisory's digest and provable quotes, the same way for its author and a third party."""

import hashlib

import msgspec

from verifier.json_value import Json
from verifier.masking.redaction import MASK
from verifier.report import Lines

EXPORT_FORMAT = "proofdesk-export/1"

# Tools that pass JSON along write 10.0 as 10.
_decode = msgspec.json.Decoder(float_hook=lambda text: int(n) if (n := float(text)).is_integer() else n).decode


def digest_of_content(content: Json) -> str:
    """SHA-256 over an advisory's JSON with its keys sorted, which is the same before and after it is stored."""
    return hashlib.sha256(msgspec.json.encode(_decode(msgspec.json.encode(content)), order="sorted")).hexdigest()


def quotes_in(text: str, lines: Lines) -> list[tuple[Lines, str]]:
    """The stretches of an excerpt that are the source's own text, each with its lines.

    Masks and the ellipses of a shortened line are left out, since another installation may not mask the same text.
    """
    quotes, line = [], lines.start
    for piece in text.removeprefix("…").removesuffix("…").split(MASK):
        if kept := piece.strip(" \t\n"):
            start = line + piece[: piece.index(kept)].count("\n")
            quotes.append((Lines(start, start + kept.count("\n")), piece.strip("\n")))
        line += piece.count("\n")
    return quotes
