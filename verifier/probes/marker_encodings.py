"""Finds a probe's marker in text: plain, or HTML-, JSON- or URL-encoded, in whole or in part."""

import re
from functools import cache, lru_cache
from html.entities import html5
from itertools import groupby

# An escape's first character may itself be escaped, as when HTML travels inside JSON.
_AMPERSAND = r"(?:&(?:amp;)?|\\u0026|%26)"
_PERCENT = r"%(?:25)?"
_BACKSLASH = r"(?:\\{1,3}|%5[Cc])"
_SHORT_ESCAPES = {'"': '"', "'": "'", "/": "/", "\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f"}


def contains_marker(marker: str, text: str) -> bool:
    """Letter case counts. A blank marker appears nowhere."""
    return bool(marker.strip()) and (marker in text or _pattern(marker).search(text) is not None)


@lru_cache(maxsize=256)
def _pattern(marker: str) -> re.Pattern[str]:
    parts = []
    for character, run in groupby(marker):
        times = len(list(run))
        # JSON doubles a backslash. Counting the run as one keeps the search from trying every way to split it.
        most = times * 4 if character == "\\" else times
        parts.append(f"(?:{'|'.join(_encodings_of(character))}){{{times},{most}}}")
    return re.compile("".join(parts).replace("){1,1}", ")"))


def _encodings_of(character: str) -> list[str]:
    code = ord(character)
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    entities = "|".join([f"#0{{0,6}}{code};", f"(?i:#x0{{0,6}}{code:x};)", *_entity_names().get(character, ())])
    spellings = [
        re.escape(character),
        f"{_AMPERSAND}(?:{entities})",
        "".join(f"{_BACKSLASH}u(?i:{unit})" for unit in units),
        "".join(f"{_PERCENT}(?i:{byte:02x})" for byte in character.encode("utf-8", "surrogatepass")),
    ]
    if character in _SHORT_ESCAPES:
        spellings.append(_BACKSLASH + _SHORT_ESCAPES[character])
    if character == " ":
        spellings.append(r"\+")
    return spellings


@cache
def _entity_names() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, character in html5.items():
        if name.endswith(";"):
            names.setdefault(character, []).append(name)
    return names
