"""Zip and tar archives. No member is ever written under its own name, so none can land outside a folder."""

import lzma
import os
import re
import stat
import struct
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Self

from verifier import limits
from verifier.errors import BadInput
from verifier.paths import best_mapping, normalise_path
from verifier.sources.base import CHUNK, VERSION_CONTROL, Source, SourceKind
from verifier.sources.left_out import LeftOut
from verifier.text import storable

MANIFEST = ".proofdesk-manifest.json"  # The member that marks an archive as partial.

# zipfile raises RuntimeError for an encrypted member, and ValueError for a name or an offset that makes no sense.
_ARCHIVE_ERRORS = (
    UnicodeDecodeError,
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, RuntimeError, ValueError),
)
_RELEASE_FOLDER = re.compile(r".+[-_](?:v?\d.*|[0-9a-f]{7,40}|main|master|trunk)")
_UTF8_NAME = 0x800
_EXTENDED_HEADERS = (b"x", b"X", b"g", b"L", b"K")


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the archive's end, and the files after it would seem deleted."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
            raise
        except tarfile.HeaderError as error:
            raise tarfile.ReadError("it is cut off or damaged") from error

    def _proc_member(self, archive: tarfile.TarFile) -> Self:
        """tarfile's hook for subclasses. It runs for each header, before an extended one is read into memory."""
        if self.size < 0 or (self.type in _EXTENDED_HEADERS and self.size > CHUNK):
            raise tarfile.TarError("a header states an impossible size")
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]


class Archive(Source):
    kind = SourceKind.ARCHIVE

    def __init__(self, path: Path, name: str = "", inside: str = "") -> None:
        super().__init__(str(path.resolve()), name or path.name)
        self.inside = inside
        self._zip: zipfile.ZipFile | None = None
        self._zip_members: dict[str, zipfile.ZipInfo] = {}
        self._listed_folders: set[str] = set()
        # A compressed tar cannot seek, so its files are laid end to end in one nameless temporary file.
        self._spool: IO[bytes] | None = None
        self._spooled: dict[str, tuple[int, int]] = {}
        with self._reading():
            if (names := _tar_start(path)) is None:
                if not zipfile.is_zipfile(path):
                    raise BadInput(f"{self.name} is not a folder, or a whole zip or tar archive.")
                self._zip = zipfile.ZipFile(path)
                names = self._zip.namelist()
        self.partial = not inside and not {MANIFEST, "./" + MANIFEST}.isdisjoint(names)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except _ARCHIVE_ERRORS as error:
            raise BadInput(f"{self.name}: the archive cannot be read: {error}.") from error

    def _list(self) -> dict[str, int]:
        with self._reading():
            sizes = self._list_zip(self._zip) if self._zip else self._list_tar()
        if not sizes:
            raise BadInput(f"{self.name} holds no files, or only links and paths that lead outside it.")
        if MANIFEST in sizes and not self.partial:
            raise BadInput(f"{self.name}: {MANIFEST} must be the first member of a tar archive.")
        return {name.removeprefix(self.inside): size for name, size in sizes.items() if name.startswith(self.inside)}

    def _list_left_out(self) -> dict[str, LeftOut]:
        """`git archive` writes a submodule as an empty folder, and often leaves `.gitmodules` out."""
        folders = {name.removeprefix(self.inside) for name in self._listed_folders if name.startswith(self.inside)}
        skipped = {name.removeprefix(self.inside): reason for name, reason in self.skipped.items()}
        return dict.fromkeys(folders - self._folders, LeftOut.EMPTY_FOLDER) | skipped

    def _admit(self, given: str, fault: LeftOut | None, taken: Collection[str]) -> str | None:
        """The path of an entry that is no folder. None if it is left out, or is version control's or macOS's."""
        if _leads_outside(path := normalise_path(storable(given))):
            self.skipped[path] = LeftOut.OUTSIDE
        elif member_path(given) is None:
            return None
        elif fault:
            self.skipped[path] = fault
        else:
            if path in taken:
                self.skipped[f"{path} (an earlier entry)"] = LeftOut.REPLACED
            return path
        return None

    def _list_zip(self, archive: zipfile.ZipFile) -> dict[str, int]:
        members = [member for member in archive.infolist() if not member.is_dir()]
        self._check_limits(len(members), sum(member.file_size for member in members))
        self._listed_folders = {member_path(_zip_name(each)) or "" for each in archive.infolist() if each.is_dir()}
        for member in members:
            fault = LeftOut.LINK if stat.S_ISLNK(member.external_attr >> 16) else None
            if name := self._admit(_zip_name(member), fault, self._zip_members):
                self._zip_members[name] = member
        return {name: member.file_size for name, member in self._zip_members.items()}

    def _list_tar(self) -> dict[str, int]:
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        for member, content in self._tar_members():
            if member.isdir():
                self._listed_folders.add(member_path(member.name) or "")
                continue
            linked = self._spooled.get(member_path(member.linkname) or "") if member.islnk() else None
            fault = LeftOut.LINK if member.issym() or member.islnk() else LeftOut.UNREADABLE
            if name := self._admit(member.name, None if content or linked else fault, self._spooled):
                self._spooled[name] = linked or (self._spool.tell(), member.size)
                while content and (chunk := content.read(CHUNK)):
                    self._spool.write(chunk)
        self._spool.flush()
        sizes = {name: size for name, (_, size) in self._spooled.items()}
        self._check_limits(len(sizes), sum(sizes.values()))
        return sizes

    def _tar_members(self) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
        """Only a file has content."""
        files = folders = total = 0
        with tarfile.open(self.location, tarinfo=_StrictHeader) as archive:
            for member in archive:
                files, folders, total = files + (not member.isdir()), folders + member.isdir(), total + member.size
                self._check_limits(max(files, folders), total)
                yield member, archive.extractfile(member) if member.isfile() else None
            archive.fileobj.read(CHUNK)  # A compressed stream's checksum is only tested at its end.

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
        data = None
        if not self._zip and not self._spool:
            with self._reading():
                for member, content in self._tar_members():
                    if member_path(member.name) == self.inside + path:  # As in unpacking, the last of a name wins.
                        data = content.read() if content else None
        return self.read(path) if data is None else data

    def unwrap(self, cited: Collection[str]) -> None:
        """Steps into a lone top folder such as `shop-1.2/`, unless the report's paths include it."""
        tops = {path.partition("/")[0] if "/" in path else "" for path in self.sizes}
        if self.inside or len(tops) != 1 or not (top := tops.pop()):
            return
        inner = {path.removeprefix(top + "/"): size for path, size in self.sizes.items()}
        outer_fit, inner_fit = (_count_matching_paths(cited, paths, top) for paths in (self.sizes, inner))
        if inner_fit > outer_fit or (inner_fit == outer_fit and _RELEASE_FOLDER.fullmatch(top)):
            self.inside, self.sizes, self._hashes = top + "/", inner, {}
            for stale in ("manifest", "digest", "left_out", "_folders", "_ignore_files"):
                vars(self).pop(stale, None)

    def close(self) -> None:
        for handle in (self._zip, self._spool):
            if handle:
                handle.close()


def _count_matching_paths(cited: Collection[str], paths: Collection[str], top: str) -> int:
    mapping = best_mapping(cited, paths, top)
    return 0 if mapping.add else sum(mapping.apply(path) in paths for path in cited)


def _tar_start(path: Path) -> list[str] | None:
    """The name of its first member, if it has one; None for what is no tar."""
    try:
        with tarfile.open(path, tarinfo=_StrictHeader) as archive:
            return [first.name] if (first := archive.next()) else []
    except tarfile.ReadError:
        return None


def _zip_name(member: zipfile.ZipInfo) -> str:
    """The zip programs of macOS and Linux write UTF-8 names without saying so."""
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def member_path(name: str) -> str | None:
    """None for a name that points outside the archive, and for what version control or macOS put there."""
    path = normalise_path(storable(name))
    parts = path.split("/")
    return None if _leads_outside(path) or parts[0] == "__MACOSX" or not VERSION_CONTROL.isdisjoint(parts) else path


def _leads_outside(path: str) -> bool:
    top = path.partition("/")[0]
    return top in ("", "..") or top.endswith(":")
