"""Prompts and packs: files with versions, or a user's own text, known by its digest."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from verifier.errors import BadInput
from verifier.masking.redaction import redact
from verifier.text import decode, storable, unify_newlines

_OWN_BYTES = 256 * 1024


class Wording(NamedTuple):
    version: str  # `review/1`, or `sha256:…` for a user's own.
    text: str


@cache
def shipped(folder: Path, name: str) -> Wording:
    """The file `NAME.VERSION.md`. A change of its text takes a new number."""
    [path] = folder.glob(f"{name}.*.md")
    return Wording(f"{name}/{path.suffixes[0][1:]}", path.read_text("utf-8").strip())


def own(text: str) -> Wording:
    text = unify_newlines(storable(text)).strip()
    return Wording(f"sha256:{hashlib.sha256(text.encode()).hexdigest()}", redact(text))


def read_own(path: Path) -> str:
    """The text of a file that the user names, as for `--prompt` and `--pack`."""
    try:
        with path.open("rb") as file:
            data = file.read(_OWN_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > _OWN_BYTES:
        raise BadInput(f"{path} is over the limit of {_OWN_BYTES // 1024} KiB.")
    if not (text := decode(data)).strip():
        raise BadInput(f"{path} is empty.")
    return text
