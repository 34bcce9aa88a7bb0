"""Which answers lie in the code that some runs examined."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from findings.coverage.per_tool import GapMatcher
from findings.models import FileChunk, Gap, Run
from verifier.report import Examined
from verifier.scoring.answers import KeyAnswer, stem
from verifier.scoring.scores import AnswerCoverage
from verifier.sources import PinnedFile
from verifier.vocabulary import RunStatus

_decode_files = msgspec.json.Decoder(list[PinnedFile | Examined]).decode


class _StatedCoverage(NamedTuple):
    """What a run says of its coverage. Most runs of a series say the same."""

    listed: tuple[str, ...] | None
    pinned: tuple[str, ...] | None
    full: bool
    gaps: frozenset[tuple[str, str, str]]


class AnswerCoverageIndex:
    """Loads any number of runs' file lists in two queries. Select each run's `source` with it."""

    def __init__(self, project_id: int, runs: Sequence[Run]) -> None:
        digests = {digest for run in runs for digest in [*(run.files or ()), *(run.source.files if run.source else ())]}
        chunks = FileChunk.objects.filter(project=project_id, digest__in=digests).values_list("digest", "packed")
        self._chunks = {digest: _decode_files(zlib.decompress(packed)) for digest, packed in chunks}
        self._gaps = defaultdict[int, list[tuple[str, str, str]]](list)
        gaps = Gap.objects.filter(run__in=[run.pk for run in runs if run.gap_count])
        for run, path, kind in gaps.values_list("run", "path", "kind"):
            self._gaps[run].append((path, kind, ""))
        self.paths = {file.path for files in self._chunks.values() for file in files}

    def reach_by_path(self, runs: Iterable[Run], answers: Sequence[KeyAnswer]) -> dict[str, AnswerCoverage]:
        """A path is inside if any run examined it, and not stated if a run that states no coverage may have."""
        names = {answer.path for answer in answers}
        inside, unstated = set[str](), set[str]()
        for stated in {self._stated_coverage(run) for run in runs if run.status != RunStatus.FAILED}:
            (inside if stated.full or stated.listed is not None else unstated).update(
                self._examined_names(stated, names)
            )
        return {
            name: AnswerCoverage.INSIDE
            if name in inside
            else AnswerCoverage.NOT_STATED
            if name in unstated
            else AnswerCoverage.OUTSIDE
            for name in names
        }

    def examined_hash(self, runs: Iterable[Run], sha256: str) -> bool:
        """Whether one of the runs lists a file with this hash as examined."""
        chunks = {digest for run in runs for digest in run.files or ()}
        return any(file.sha256 == sha256 for digest in chunks for file in self._chunks[digest])

    def _stated_coverage(self, run: Run) -> _StatedCoverage:
        listed = None if run.files is None else tuple(run.files)
        return _StatedCoverage(
            listed, tuple(run.source.files) if run.source else None, run.full, frozenset(self._gaps[run.pk])
        )

    def _examined_names(self, stated: _StatedCoverage, names: set[str]) -> set[str]:
        """The names that such a run examined. If it states no coverage, those that it may have examined."""
        by_list, gaps = stated.listed is not None and not stated.full, GapMatcher(stated.gaps)
        chunks = stated.listed if by_list else stated.pinned
        files = names if chunks is None else {file.path for chunk in chunks for file in self._chunks[chunk]}
        near = {path for path in files if path in names or stem(path) in names}
        kept = {path for path in near if not gaps.covering(path)}
        # A case that is known by name can have several files. Without a list, a gap in one is a gap in the case.
        skipped = set() if by_list else {stem(path) for path in near - kept}
        return kept | ({stem(path) for path in kept} - skipped)
