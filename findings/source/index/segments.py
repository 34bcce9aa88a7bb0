"""Writes one segment of the cache."""

import io
import secrets
import tempfile
from typing import IO, Self

import msgspec

from findings.source.index.entries import DEFINED, SYMBOLS, TABLE, TEXT, Entry, FileStatus
from verifier import limits
from verifier.symbols.grammars import grammar_of
from verifier.symbols.outline import outline_of, words_of


class SegmentWriter:
    def __init__(self) -> None:
        self.table: dict[str, Entry] = {}
        self._name = secrets.token_hex(8)
        self._text, self._symbols = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        for file in (self._text, self._symbols):
            file.write(b"\n")  # An empty file cannot be mapped, and a pattern's `^` needs a line to have ended.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._text.close()
        self._symbols.close()

    def add(self, key: str, path: str, masked: bytes | None) -> Entry:
        """`masked` is None for a binary file."""
        entry = self.table[key] = Entry(FileStatus.BINARY if masked is None else FileStatus.TEXT, self._name)
        if masked is None:
            return entry
        entry.text_start = self._text.tell()
        entry.text_end = entry.text_start + self._text.write(masked)
        if (grammar := grammar_of(path)) and len(masked) > limits.PARSED_FILE_BYTES:
            entry.status = FileStatus.TOO_LARGE_TO_PARSE
        elif grammar:
            outline = outline_of(masked, grammar)
            words = words_of(masked, grammar) | {DEFINED + each.name.encode() for each in outline.parts if each.defines}
            entry.status = FileStatus.HAS_ERRORS if outline.has_errors else FileStatus.PARSED
            entry.words_start = self._symbols.tell()
            entry.outline_start = entry.words_start + self._symbols.write(b" ".join([b"", *words, b""]))
            entry.outline_end = entry.outline_start + self._symbols.write(msgspec.msgpack.encode(outline))
        return entry

    def files(self) -> dict[str, IO[bytes]]:
        """The table comes last, since it says that the others are there."""
        if not self.table:
            return {}
        table = io.BytesIO(msgspec.msgpack.encode(self.table))
        return {self._name + TEXT: self._text, self._name + SYMBOLS: self._symbols, self._name + TABLE: table}
