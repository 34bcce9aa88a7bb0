"""A project's folder in the cache. No backup holds it, and all of it may be deleted at any time.

What is cached was masked by what the project knew then. Whatever makes it mask more calls `clear_cache`, under the
project's import lock. That ends the cache's generation, so an index that is still being built is thrown away too.
"""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from findings.db.bulk import digest_of
from findings.db.locks import LockKind, advisory_lock
from findings.models import PinnedSource
from findings.source.stored_files import CACHE_FOLDER

MAX_TREES = 100
KEPT_FOR = timedelta(days=30)  # After the last index was built.
TREE = ".tree"
_GENERATION = "generation"
_FORMAT = 3


class Generation:
    """The files of a project's cache that were made since it was last cleared."""

    def __init__(self, project_id: int, mark: str) -> None:
        self.project_id, self._mark = project_id, mark

    @classmethod
    def current(cls, project_id: int) -> "Generation | None":
        try:
            with default_storage.open(f"{_folder(project_id)}/{_GENERATION}") as file:
                release, _, mark = file.read().decode().partition(" ")
        except FileNotFoundError:
            return None
        return cls(project_id, mark) if release == _release() else None

    @classmethod
    def begun(cls, project_id: int, *, wait: bool) -> "Generation | None":
        """None only if an import or a purge is under way, and `wait` is false."""
        if found := cls.current(project_id):
            return found
        with advisory_lock(LockKind.IMPORT, project_id, wait=wait) as free:
            if free:
                clear_cache(project_id)
                content = ContentFile(f"{_release()} {secrets.token_hex(8)}".encode())
                default_storage.save(f"{_folder(project_id)}/{_GENERATION}", content)
            return cls.current(project_id)

    def path(self, name: str) -> str:
        return f"{_folder(self.project_id)}/{self._mark}-{name}"

    def names(self, ending: str) -> list[str]:
        ours = (each for each in _names(self.project_id) if each.startswith(self._mark) and each.endswith(ending))
        return [each.partition("-")[2] for each in ours]

    def store(self, files: dict[str, IO[bytes]]) -> bool:
        """False, and nothing is kept, if the cache was cleared meanwhile."""
        for name, content in files.items() if self._lasts() else ():
            default_storage.delete(self.path(name))
            default_storage.save(self.path(name), File(content))
        if self._lasts():
            return True
        for name in files:
            default_storage.delete(self.path(name))
        return False

    def end(self) -> None:
        """For one that has lost a file."""
        if self._lasts():
            clear_cache(self.project_id)

    def _lasts(self) -> bool:
        now = Generation.current(self.project_id)
        return now is not None and now._mark == self._mark


def tree_name(source: PinnedSource) -> str:
    """Sources with the same files can differ in which of them were sent, or are ignored."""
    return f"{_place(source.location)}-{digest_of((source.digest, source.inside))}{TREE}"


def clear_cache(project_id: int) -> None:
    default_storage.delete(f"{_folder(project_id)}/{_GENERATION}")
    for name in _names(project_id):
        default_storage.delete(f"{_folder(project_id)}/{name}")


def clear_all_caches() -> None:
    for project_id in _projects():
        clear_cache(project_id)


def forget_upload(project_id: int, location: str) -> None:
    """The text of an upload is not kept longer than the upload."""
    if any(_place(location) in name for name in _names(project_id)):
        clear_cache(project_id)


def expire_caches() -> None:
    for project_id in _projects():
        names = _names(project_id)
        with suppress(FileNotFoundError):
            times = [default_storage.get_modified_time(f"{_folder(project_id)}/{name}") for name in names]
            is_full = sum(name.endswith(TREE) for name in names) > MAX_TREES
            if names and (is_full or max(times) + KEPT_FOR < timezone.now() or not Generation.current(project_id)):
                clear_cache(project_id)


def _folder(project_id: int) -> str:
    return f"{CACHE_FOLDER}/{project_id}"


def _place(location: str) -> str:
    return digest_of(location)


def _projects() -> Iterator[int]:
    with suppress(FileNotFoundError):
        yield from map(int, filter(str.isdecimal, default_storage.listdir(CACHE_FOLDER)[0]))


def _names(project_id: int) -> list[str]:
    try:
        return sorted(default_storage.listdir(_folder(project_id))[1])
    except FileNotFoundError:
        return []


def _release() -> str:
    """Another release may know more secrets, or outline a file otherwise."""
    return f"{settings.PROOFDESK_VERSION}/{_FORMAT}"
