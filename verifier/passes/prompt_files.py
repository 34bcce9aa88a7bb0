"""Loads prompts and packs: versioned files that ship with Proofdesk, or a user's text, identified by its digest."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from verifier.errors import BadInput
from verifier.masking.redaction import redact
from verifier.text import decode, storable, unify_newlines

_MAX_CUSTOM_BYTES = 256 * 1024


class PromptText(NamedTuple):
    version: str  # `review/1`, or `sha256:…` for a user's own.
    text: str


@cache
def shipped_prompt(folder: Path, name: str) -> PromptText:
    """The file `NAME.VERSION.md`. A change of its text takes a new number."""
    [path] = folder.glob(f"{name}.*.md")
    return PromptText(f"{name}/{path.suffixes[0][1:]}", path.read_text("utf-8").strip())


def custom_prompt(text: str) -> PromptText:
    text = unify_newlines(storable(text)).strip()
    return PromptText(f"sha256:{hashlib.sha256(text.encode()).hexdigest()}", redact(text))


def read_custom_prompt(path: Path) -> str:
    """The text of a file that the user names, as for `--prompt` and `--pack`."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_CUSTOM_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > _MAX_CUSTOM_BYTES:
        raise BadInput(f"{path} is over the limit of {_MAX_CUSTOM_BYTES // 1024} KiB.")
    if not (text := decode(data)).strip():
        raise BadInput(f"{path} is empty.")
    return text
