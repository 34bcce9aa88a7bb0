"""What file storage holds. Backups and purges ask it, so a new kind of artifact needs no entry anywhere."""

from collections.abc import Iterator

from django.core.files.storage import default_storage

SECRET_KEY_NAME = "secret-key"
UNFINISHED_FOLDER = "unfinished"
CACHE_FOLDER = "cache"  # See `findings.source.index.cache`.
_NOT_OURS = (UNFINISHED_FOLDER, CACHE_FOLDER, "lost+found")


def stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    prefix = f"{folder}/" if folder else ""
    yield from (prefix + name for name in sorted(files))
    for name in sorted(folders):
        if prefix + name not in _NOT_OURS:
            yield from stored_files(prefix + name)


def project_files(project_id: int) -> list[str]:
    return list(stored_files(f"projects/{project_id}"))
