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


def read_pinned(project: Project, path: str, sha256: str, first: PinnedSource | None = None) -> SourceText:
    """Reads a file from `first` or any recent source of the project. The hash proves that it is the same file."""
    changed = False
    for pinned in _candidates(project, first):
        try:
            with reopen_source(pinned) as source:
                data = source.read_one(path)
        except BadInput:
            continue
        if hashlib.sha256(data).hexdigest() == sha256:
            return SourceText(data, path)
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
