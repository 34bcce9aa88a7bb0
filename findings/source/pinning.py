"""Pins a source in the ledger, and reads its files again later, only while their hashes still match."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from findings.models import PinnedSource, Project
from findings.source import file_lists, uploads
from verifier.errors import BadInput
from verifier.source_text import SourceText
from verifier.sources import Source, open_source
from verifier.text import storable

_RECENT_SOURCES = 5


class SourceUnavailable(BadInput):
    """No source that the project knows still holds the file as it was pinned."""


class PrivateFile(SourceUnavailable):
    """A file of credentials, or one that git ignores."""

    def __init__(self, path: str, why: str) -> None:
        super().__init__(f"{path} is {why}, so it is never shown. A finding that cites it has its masked lines.")


def pin_source(project: Project, source: Source, upload: str = "") -> PinnedSource:
    """`upload` is the source's name in file storage, if it came as one."""
    return PinnedSource.objects.create(
        project=project,
        kind=source.kind,
        name=storable(source.name),
        location=upload or storable(source.location),
        uploaded=bool(upload),
        revision=source.revision,
        inside=source.inside,
        digest=source.digest,
        files=file_lists.store(project.pk, source.manifest),
        file_count=len(source.manifest),
    )


@contextmanager
def reopen_source(pinned: PinnedSource) -> Iterator[Source]:
    """The source as it is today. Compare each file's hash with the pinned one before trusting it."""
    with ExitStack() as stack:
        path = stack.enter_context(uploads.local_path(pinned.location)) if pinned.uploaded else Path(pinned.location)
        yield stack.enter_context(open_source(path, pinned.revision, name=pinned.name, inside=pinned.inside))


def scanned_paths(project: Project) -> Iterator[str]:
    """For `Source.cover`: the files of the project's findings, and those that each tool last listed as examined."""
    yield from project.findings.values_list("path", flat=True).distinct()
    for run in project.runs.filter(files__isnull=False).order_by("tool", "scope", "-id").distinct("tool", "scope"):
        yield from (file.path for file in file_lists.examined_by(run) or ())


def read_pinned(project: Project, path: str, sha256: str, first: PinnedSource | None = None) -> SourceText:
    """Reads a file from `first` or any recent source of the project. The hash proves that it is the same file."""
    changed = False
    for pinned in _candidates(project, first):
        try:
            with reopen_source(pinned) as source:
                source.cover(scanned_paths(project))
                data, why_private = source.read_one(path), source.why_private(path)
        except BadInput:
            continue
        if hashlib.sha256(data).hexdigest() == sha256:
            text = SourceText(data, path)
            text.why_private = why_private
            return text
        changed = True
    if changed:
        raise SourceUnavailable(f"{path} has changed since it was pinned, so only the stored excerpt can be shown.")
    raise SourceUnavailable(f"The source of {path} is no longer at hand, so only the stored excerpt can be shown.")


def _candidates(project: Project, first: PinnedSource | None) -> Iterator[PinnedSource]:
    tried = set()
    if first:
        tried.add((first.location, first.revision, first.inside))
        yield first
    for pinned in project.sources.defer("files").order_by("-id")[:_RECENT_SOURCES]:
        if (place := (pinned.location, pinned.revision, pinned.inside)) not in tried:
            tried.add(place)
            yield pinned
