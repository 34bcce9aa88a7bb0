"""Zip and tar archives. No member is ever written under its own name, so none can land outside a folder."""

import lzma
import os
import re
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from verifier import limits
from verifier.errors import BadInput
from verifier.paths import best_mapping, tidy
from verifier.sources.base import CHUNK, VERSION_CONTROL, Source, SourceKind, Unreadable
from verifier.text import storable

# zipfile raises RuntimeError for an encrypted member, and NotImplementedError for an unknown compression.
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)
_RELEASE_FOLDER = re.compile(r".+[-_](?:v?\d.*|[0-9a-f]{7,40}|main|master|trunk)")


class Archive(Source):
    kind = SourceKind.ARCHIVE

    def __init__(self, path: Path, name: str = "", inside: str = "") -> None:
        super().__init__(str(path.resolve()), name or path.name)
        self.inside = inside
        self._zip: zipfile.ZipFile | None = None
        self._zip_members: dict[str, zipfile.ZipInfo] = {}
        # A compressed tar cannot seek, so its files are laid end to end in one nameless temporary file.
        self._spool: IO[bytes] | None = None
        self._spooled: dict[str, tuple[int, int]] = {}
        with self._reading():
            if not tarfile.is_tarfile(path):
                if not zipfile.is_zipfile(path):
                    raise BadInput(f"{self.name} is not a folder, or a whole zip or tar archive.")
                self._zip = zipfile.ZipFile(path)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise BadInput(f"{self.name}: the archive cannot be read: {error}.") from error

    def _list(self) -> dict[str, int]:
        with self._reading():
            sizes = self._list_zip(self._zip) if self._zip else self._list_tar()
        return {name.removeprefix(self.inside): size for name, size in sizes.items() if name.startswith(self.inside)}

    def _list_zip(self, archive: zipfile.ZipFile) -> dict[str, int]:
        members = [member for member in archive.infolist() if not member.is_dir()]
        self._check_limits(len(members), sum(member.file_size for member in members))
        for member in members:
            if not stat.S_ISLNK(member.external_attr >> 16) and (name := _member_path(member.filename)):
                self._zip_members[name] = member
        return {name: member.file_size for name, member in self._zip_members.items()}

    def _list_tar(self) -> dict[str, int]:
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        for name, size, content in self._tar_members():
            self._spooled[name] = (self._spool.tell(), size)
            while chunk := content.read(CHUNK):
                self._spool.write(chunk)
        self._spool.flush()
        return {name: size for name, (_, size) in self._spooled.items()}

    def _tar_members(self) -> Iterator[tuple[str, int, IO[bytes]]]:
        files = folders = total = 0
        with tarfile.open(self.location) as archive:
            for member in archive:
                files, folders, total = files + (not member.isdir()), folders + member.isdir(), total + member.size
                self._check_limits(max(files, folders), total)
                name = _member_path(member.name)
                if name and member.isfile() and (content := archive.extractfile(member)):
                    yield name, member.size, content

    def _check_limits(self, files: int, size: int) -> None:
        if files > limits.ARCHIVE_FILES:
            raise BadInput(f"{self.name} holds more than the limit of {limits.ARCHIVE_FILES:,} files.")
        if size > limits.ARCHIVE_BYTES:
            raise BadInput(f"{self.name} unpacks to more than the limit of {limits.ARCHIVE_BYTES >> 30} GB.")

    def _chunks(self, path: str) -> Iterator[bytes]:
        if self._zip:
            with self._reading(), self._zip.open(self._zip_members[self.inside + path]) as file:
                while chunk := file.read(CHUNK):
                    yield chunk
        elif self._spool:
            start, size = self._spooled[self.inside + path]
            for offset in range(0, size, CHUNK):
                yield os.pread(self._spool.fileno(), min(CHUNK, size - offset), start + offset)

    def read_one(self, path: str) -> bytes:
        if self._zip:
            return self.read(path)
        with self._reading():
            for name, _, content in self._tar_members():
                if name == self.inside + path:
                    return content.read()
        raise Unreadable(f"{path} is not in the source.")

    def unwrap(self, cited: Collection[str]) -> None:
        """Steps into a lone top folder such as `shop-1.2/`, unless the report's paths include it."""
        tops = {path.partition("/")[0] if "/" in path else "" for path in self.sizes}
        if self.inside or len(tops) != 1 or not (top := tops.pop()):
            return
        inner = {path.removeprefix(top + "/"): size for path, size in self.sizes.items()}
        outer_fit, inner_fit = (_fit(cited, paths, top) for paths in (self.sizes, inner))
        if inner_fit > outer_fit or (inner_fit == outer_fit and _RELEASE_FOLDER.fullmatch(top)):
            self.inside, self.sizes, self._hashes = top + "/", inner, {}

    def close(self) -> None:
        for handle in (self._zip, self._spool):
            if handle:
                handle.close()


def _fit(cited: Collection[str], paths: Collection[str], top: str) -> int:
    mapping = best_mapping(cited, paths, top)
    return 0 if mapping.add else sum(mapping.apply(path) in paths for path in cited)


def _member_path(name: str) -> str | None:
    """None for a name that points outside the archive, and for what version control or macOS put there."""
    path = tidy(storable(name))
    parts = path.split("/")
    if parts[0] in ("", "..", "__MACOSX") or parts[0].endswith(":") or not VERSION_CONTROL.isdisjoint(parts):
        return None
    return path
