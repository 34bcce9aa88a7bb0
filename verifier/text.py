"""Hostile text: decoding it, splitting it into lines, and making it safe to store and to show."""

import codecs
import re

NUL_PICTURE = "\u2400"

_SURROGATES = re.compile("[\ud800-\udfff]")
_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
)
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def marked_encoding(data: bytes) -> str | None:
    """The encoding that a byte order mark names."""
    return next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)


def decode(data: bytes) -> str:
    """Text by its byte order mark, else UTF-8, else Windows-1252."""
    if encoding := marked_encoding(data):
        return data.decode(encoding, "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        damaged = data.decode("utf-8", "replace")
        holds_real_utf8 = not damaged.replace("\ufffd", "").isascii()
        return damaged if holds_real_utf8 else data.decode("cp1252", "replace")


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
    return text if len(text) <= limit else text[: limit - 1] + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
