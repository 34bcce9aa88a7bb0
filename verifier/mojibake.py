"""Makes text compare equal to its own mojibake, so that `é` is `Ã©`. Only searches and hashes use it.

One invalid byte makes `decode` read a whole UTF-8 file as Windows-1252 or Latin-1, and a tool may do the same.
"""

import re

_AS_WINDOWS = {byte: char for byte in range(0x80, 0xA0) if (char := bytes([byte]).decode("cp1252", "ignore"))}
_AS_LATIN = {ord(char): byte for byte, char in _AS_WINDOWS.items()}
_LAYERS = 3  # A file can hold mojibake of its own before it is misread.
# The well-formed sequences of UTF-8, as Latin-1 shows them.
_SEQUENCES = re.compile(
    r"(?:[\xc2-\xdf]|\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f]"
    r"|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]"
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def comparable(text: str) -> str:
    """It keeps every ASCII character, and so every line, in its place."""
    return text if text.isascii() else _NOT_ASCII.sub(_folded, text).removeprefix("\ufeff")


def _folded(found: re.Match[str]) -> str:
    run = found[0]
    for _ in range(_LAYERS):
        run, changes = _SEQUENCES.subn(lambda each: each[0].encode("latin-1").decode(), run.translate(_AS_LATIN))
        if not changes:
            break
    return run.translate(_AS_WINDOWS)
