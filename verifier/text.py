"""Decodes untrusted text, splits it into lines, and makes it safe to store and to show."""

import codecs
import hashlib
import re

NUL_PICTURE = "\u2400"

_SURROGATES = re.compile("[\ud800-\udfff]")
_KEY_ENDING = re.compile("…[0-9a-f]{16}")
_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
)
_BYTE_ORDER_MARKS = (
    codecs.BOM_UTF8,
    codecs.BOM_UTF16_LE,
    codecs.BOM_UTF16_BE,
    codecs.BOM_UTF32_LE,
    codecs.BOM_UTF32_BE,
)
# Latin-1 fits any bytes, so there is always an answer. Only with "ascii" listed does the library stop at clean UTF-8.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def has_byte_order_mark(data: bytes) -> bool:
    return data.startswith(_BYTE_ORDER_MARKS)


def decode(data: bytes, *, unmarked_utf16: bool = False) -> str:
    """A whole file as text. Never pass a slice: UTF-8 that is cut inside a character reads as Windows-1252.

    `unmarked_utf16` also allows UTF-16 with no byte order mark, whose byte order the library guesses from a sample.
    Leave it off for source code, where a binary file can begin the same way.
    """
    from charset_normalizer import from_bytes  # Slow to import, and most commands decode nothing.

    sampled = unmarked_utf16 and b"\0" in data[:2]  # Given a sample, the library can take UTF-8 for something else.
    match = from_bytes(
        data,
        cp_isolation=[*_ENCODINGS, "utf_16_le", "utf_16_be"] if sampled else _ENCODINGS,
        steps=1,
        chunk_size=1024 if sampled else 1,  # With no sample to judge, the first encoding that fits wins.
        threshold=1000,  # Code looks like noise to the library, so refuse nothing for its looks.
        language_threshold=2,  # Out of reach: do not guess by language.
        preemptive_behaviour=False,  # An encoding that the text declares is often wrong.
    ).best()
    assert match is not None
    return str(match)


def storable(text: str) -> str:
    """Without the NUL and lone surrogates that PostgreSQL refuses."""
    text = text.replace("\0", NUL_PICTURE)
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


def visible(text: str) -> str:
    """With control, bidirectional and zero-width characters spelled out. Tabs and line feeds stay."""
    return _HIDDEN.sub(lambda match: f"<U+{ord(match[0]):04X}>", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """For a terminal row, a header or a title."""
    return visible(text).replace("\n", " ").replace("\t", " ")


def unify_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """Lines as an editor counts them. `str.splitlines` also splits on form feed and U+2028, and numbers drift."""
    lines = unify_newlines(text).split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def shorten(text: str, limit: int) -> str:
    """For display only."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def index_key(text: str, limit: int) -> str:
    """A text that fits an index. One over the limit ends in a hash of the whole, so two texts stay two.

    A key is its own key.
    """
    if len(text) <= limit or _KEY_ENDING.fullmatch(text, limit - 1):
        return text
    return shorten(text, limit) + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
