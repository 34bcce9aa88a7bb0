"""Opens a backup, and refuses one that is damaged or too new before anything is changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

import msgspec
from django.db.migrations.loader import MigrationLoader

from reviewapp.backups import schema
from reviewapp.backups.manifest import (
    CORRUPTION_ERRORS,
    FORMAT,
    FORMAT_PREFIX,
    MANIFEST,
    BackupManifest,
    file_entry,
    table_entry,
)
from verifier.errors import BadInput


class _ManifestHeader(msgspec.Struct):
    format: str


@contextmanager
def open_backup(path: Path) -> Iterator[tuple[ZipFile, BackupManifest]]:
    try:
        archive = ZipFile(path)
        manifest = _validated_manifest(path, archive)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    except CORRUPTION_ERRORS as error:
        raise BadInput(f"{path} is not a Proofdesk backup, or it is damaged or cut off.") from error
    with archive:
        yield archive, manifest


def _validated_manifest(path: Path, archive: ZipFile) -> BackupManifest:
    stated = msgspec.json.decode(archive.read(MANIFEST), type=_ManifestHeader).format
    if stated.startswith(FORMAT_PREFIX) and stated != FORMAT:
        raise BadInput(f"{path} has the format {stated}, and this release reads {FORMAT}. Use a later release.")
    manifest = msgspec.json.decode(archive.read(MANIFEST), type=BackupManifest)
    if names := schema.unknown_migrations(manifest.migrations, MigrationLoader(None)):
        raise BadInput(
            f"{path} was made by Proofdesk {manifest.release}, and has migrations that this release lacks: {names}. "
            "Restore it with that release or a later one."
        )
    listed = {*map(table_entry, manifest.tables), *map(file_entry, manifest.files)}
    strays = any(name.startswith("/") or ".." in PurePosixPath(name).parts for name in manifest.files)
    if stated != FORMAT or strays or not manifest.migrations or listed - set(archive.namelist()) or archive.testzip():
        raise BadZipFile
    return manifest
