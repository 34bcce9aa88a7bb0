"""The backup format: a zip of `manifest.json`, each table as COPY's text, and each file of file storage."""

import zlib
from datetime import datetime
from zipfile import BadZipFile

from msgspec import MsgspecError, Struct

from reviewapp.backups.schema import MigrationKey

FORMAT_PREFIX = "proofdesk-backup/"
FORMAT = f"{FORMAT_PREFIX}1"
MANIFEST = "manifest.json"
CORRUPTION_ERRORS = (BadZipFile, KeyError, EOFError, RuntimeError, ValueError, zlib.error, MsgspecError)


class TableDump(Struct, frozen=True):
    columns: list[str]
    rows: int
    sequences: dict[str, int]  # By column. They can be past the largest id, and a purged id must not come back.


class BackupManifest(Struct, frozen=True):
    format: str
    release: str
    made_at: datetime
    migrations: list[MigrationKey]
    tables: dict[str, TableDump]
    files: list[str]

    def __str__(self) -> str:
        return f"{sum(table.rows for table in self.tables.values()):,} rows and {len(self.files):,} stored files"


def table_entry(name: str) -> str:
    return f"tables/{name}.copy"


def file_entry(name: str) -> str:
    return f"files/{name}"
