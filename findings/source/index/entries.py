"""What the cache holds.

A segment is three files that are written once: the masked text of some source files, their words and outlines, and a
table of where each stands. A tree lists the files of one pinned source, each with its place in a segment.
"""

from msgspec import Struct

from verifier.vocabulary import LabelledEnum

TEXT, SYMBOLS, TABLE = ".text", ".symbols", ".table"


class FileStatus(LabelledEnum):
    PARSED = "parsed"
    HAS_ERRORS = "has_errors"
    TOO_LARGE_TO_PARSE = "too_large_to_parse"
    TEXT = "text"
    BINARY = "binary"
    TOO_LARGE = "too_large"
    PRIVATE = "private"
    NEVER_SENT = "never_sent"
    UNAVAILABLE = "unavailable"


class Entry(Struct, array_like=True, gc=False):
    status: FileStatus
    segment: str = ""  # Empty if its text is not cached.
    text_start: int = 0
    text_end: int = 0
    words_start: int = 0  # Each word has a space on both sides.
    words_end: int = 0
    defined_start: int = 0  # So has each name that it defines. They end where the outline starts.
    outline_start: int = 0
    outline_end: int = 0


class IndexedFile(Struct, array_like=True, gc=False):
    path: str
    sha256: str
    entry: Entry
