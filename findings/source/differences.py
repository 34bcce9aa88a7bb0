"""What differs between two pinned sources."""

from typing import NamedTuple

from findings.models import PinnedSource, Project
from findings.source.file_lists import listing_of
from findings.source.pinning import SourceUnavailable
from findings.source.read_files import listed_file, masked_text
from verifier.sources.line_diff import DiffRow, line_diff
from verifier.sources.places import lines_of


class ChangedFile(NamedTuple):
    path: str
    old_hash: str  # Empty for a file that was added.
    new_hash: str  # Empty for one that was deleted.
    moved_from: str = ""  # With its content unchanged.

    @property
    def change(self) -> str:
        return (
            "moved" if self.moved_from else "added" if not self.old_hash else "changed" if self.new_hash else "deleted"
        )


class FileDifference(NamedTuple):
    rows: list[DiffRow]
    why_none: str = ""


def changed_files(old: PinnedSource, new: PinnedSource) -> list[ChangedFile]:
    before, after = listing_of(old), listing_of(new)
    left = {file.sha256: path for path, file in before.items() if path not in after and file.size}
    changed, moved = [], set()
    for path, file in after.items():
        if path not in before and (origin := left.pop(file.sha256, "")):
            changed.append(ChangedFile(path, file.sha256, file.sha256, origin))
            moved.add(origin)
        elif (was := before[path].sha256 if path in before else "") != file.sha256:
            changed.append(ChangedFile(path, was, file.sha256))
    changed += (ChangedFile(path, before[path].sha256, "") for path in before.keys() - after.keys() - moved)
    return sorted(changed)


def lines_in(project: Project, source: PinnedSource, path: str) -> list[bytes]:
    """Masked. None at all if the source has no such file."""
    if path not in listing_of(source):
        return []
    return lines_of(masked_text(project, path, listed_file(source, path).sha256, source))


def file_difference(project: Project, old: PinnedSource, new: PinnedSource, path: str) -> FileDifference:
    try:
        before, after = lines_in(project, old, path), lines_in(project, new, path)
    except SourceUnavailable as cause:
        return FileDifference([], str(cause))
    if not before and not after:
        return FileDifference([], "It is empty, or holds no text.")
    if (rows := line_diff(before, after)) is None:
        return FileDifference([], "Too many of its lines differ to compare them.")
    return FileDifference(rows, "" if rows else "Only its line ends, its encoding or a masked secret differ.")
