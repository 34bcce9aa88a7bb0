"""File storage in a folder, with atomic writes: a crash or a full disk leaves no partial file."""

import os
import time
import uuid
from contextlib import suppress
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from findings.source.stored_files import UNFINISHED_FOLDER

_ABANDONED_AFTER = 3600  # Seconds without a write.


class FolderStorage(FileSystemStorage):
    def _save(self, name: str, content: "File[bytes]") -> str:
        self._clear_abandoned()
        target, draft = Path(self.path(name)), f"{UNFINISHED_FOLDER}/{uuid.uuid4().hex}"
        try:
            super()._save(draft, content)  # type: ignore[misc]
            _flush(self.path(draft))
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.replace(self.path(draft), target)
            _flush(target.parent)
        finally:
            self.delete(draft)
        return name

    def _clear_abandoned(self) -> None:
        for draft in Path(self.path(UNFINISHED_FOLDER)).glob("*"):
            with suppress(FileNotFoundError):
                if draft.stat().st_mtime < time.time() - _ABANDONED_AFTER:
                    draft.unlink()


def _flush(path: str | Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
