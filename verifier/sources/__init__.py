"""Pins source: a folder, a git revision or an archive."""

from pathlib import Path

from verifier.errors import BadInput
from verifier.sources.base import PinnedFile, Source, SourceChanged, SourceKind, UnreadableFile
from verifier.sources.folder import FolderSource

__all__ = ["PinnedFile", "Source", "SourceChanged", "SourceKind", "UnreadableFile", "open_source"]


def open_source(path: Path, revision: str = "", *, name: str = "", inside: str = "") -> Source:
    # git and the archive modules are imported on use: `proofdesk check` runs in tight loops.
    if not path.exists():
        raise BadInput(f"{path}: no such folder or archive.")
    if revision and not path.is_file():
        from verifier.sources.git import GitRevision

        return GitRevision(path, revision)
    if path.is_dir():
        return FolderSource(path)
    if not path.is_file():
        raise BadInput(f"{path} is not a folder, or a zip or tar archive.")
    from verifier.sources.archive import Archive
    from verifier.sources.partial import PartialArchive

    archive = Archive(path, name, inside)
    if archive.partial:  # It states its own revision.
        return PartialArchive(archive)
    if revision:
        archive.close()
        raise BadInput(f"{path} is not a git repository, so --rev cannot be used.")
    return archive
