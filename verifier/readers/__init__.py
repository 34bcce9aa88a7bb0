"""Reads a report of any known format. Formats are told apart by shape, never by file name."""

import hashlib
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from verifier import limits
from verifier.errors import BadInput
from verifier.readers import runfile, sarif
from verifier.readers.document import Document
from verifier.readers.joining import join_runs
from verifier.report import Report, Run


class Reader(Protocol):
    """A module that reads one format."""

    FORMAT: str

    def matches(self, document: Document) -> bool: ...

    def read(self, document: Document) -> list[Run]: ...


READERS: tuple[Reader, ...] = (runfile, sarif)


def read_report(path: Path, *, name: str = "", scope: str = "") -> Report:
    name = name or path.name
    try:
        _check_size(name, path.stat().st_size)
        with path.open("rb") as file:
            data = file.read() if path.is_file() else file.read(limits.REPORT_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from error
    return read_bytes(name, data, scope=scope)


def read_bytes(name: str, data: bytes, *, scope: str = "") -> Report:
    """`scope` replaces the scope of every run."""
    _check_size(name, len(data))
    document = Document(name, data)
    for reader in READERS:
        if reader.matches(document):
            runs = [replace(run, scope=scope) if scope else run for run in reader.read(document)]
            return Report(name, hashlib.sha256(data).hexdigest(), join_runs(runs))
    raise BadInput(f"{name} is in an unknown format. Proofdesk reads {', '.join(r.FORMAT for r in READERS)}.")


def _check_size(name: str, size: int) -> None:
    if size > limits.REPORT_BYTES:
        raise BadInput(f"{name} is larger than the limit of {limits.REPORT_BYTES // limits.MB} MB for a report.")
