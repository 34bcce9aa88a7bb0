"""Which answers lie in the code that some runs examined."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

import msgspec

from findings.models import FileChunk, Gap, Run
from verifier.scoring.answers import Answer, stem
from verifier.scoring.marking import Reach
from verifier.vocabulary import RunStatus


class _File(msgspec.Struct, gc=False):
    path: str
    sha256: str = ""


class Reaches:
    """Two queries for any number of runs, each with its source loaded."""

    def __init__(self, project_id: int, runs: Sequence[Run]) -> None:
        digests = {digest for run in runs for digest in [*(run.files or ()), *(run.source.files if run.source else ())]}
        chunks = FileChunk.objects.filter(project=project_id, digest__in=digests).values_list("digest", "packed")
        self._chunks = {d: msgspec.json.decode(zlib.decompress(packed), type=list[_File]) for d, packed in chunks}
        self._gaps = defaultdict[int, set[str]](set)
        for run, path in Gap.objects.filter(run__in=[run.pk for run in runs if run.gap_count]).values_list("run", "path"):
            self._gaps[run].add(path.rstrip("/"))
        self.paths = {file.path for files in self._chunks.values() for file in files}

    def of(self, runs: Iterable[Run], answers: Sequence[Answer]) -> dict[str, Reach]:
        """By each answer's path. One run that examined a file settles it; one that does not say leaves it open."""
        names = {answer.path for answer in answers}
        paths = {answer.path for answer in answers if not answer.by_name}
        inside, unstated = set[str](), set[str]()
        for listed, pinned, full, gaps in {self._scope(run) for run in runs if run.status != RunStatus.FAILED}:
            chunks = pinned if full or listed is None else listed
            files = names if chunks is None else {file.path for chunk in chunks for file in self._chunks[chunk]}
            near = {path for path in files if path in names or stem(path) in names}
            # A case known by name can have several files, and a gap for its code is a gap for the case.
            skipped = {stem(path) for path in near if _in_gap(path, gaps) and (listed is None or full)}
            kept = {path for path in near if not _in_gap(path, gaps)}
            reached = (kept & paths) | (({stem(path) for path in kept} - skipped) - paths)
            (inside if full or listed is not None else unstated).update(reached)
        return {
            name: Reach.INSIDE if name in inside else Reach.NOT_STATED if name in unstated else Reach.OUTSIDE
            for name in names
        }

    def read(self, runs: Iterable[Run], sha256: str) -> bool:
        """Whether one of the runs lists a file with this hash as examined."""
        chunks = {digest for run in runs for digest in run.files or ()}
        return any(file.sha256 == sha256 for digest in chunks for file in self._chunks[digest])

    def _scope(self, run: Run) -> tuple[tuple[str, ...] | None, tuple[str, ...] | None, bool, frozenset[str]]:
        """Most runs of a series have the same."""
        listed = None if run.files is None else tuple(run.files)
        return listed, tuple(run.source.files) if run.source else None, run.full, frozenset(self._gaps[run.pk])


def _in_gap(path: str, gaps: frozenset[str]) -> bool:
    """A gap names a file, a folder or a pattern."""
    if path in gaps or any(fnmatchcase(path, gap) for gap in gaps if "*" in gap):
        return True
    folder = path.rpartition("/")[0]
    return bool(folder) and _in_gap(folder, gaps)
