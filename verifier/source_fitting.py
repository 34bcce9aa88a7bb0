"""Puts a run's paths and hashes in the terms of its source, before its exhibits are placed."""

import re
from collections import defaultdict
from functools import cache, cached_property
from hashlib import sha256
from itertools import chain
from posixpath import basename

from msgspec.structs import replace

from verifier.anchoring import anchor
from verifier.paths import PathMapping, SourceFit, fit_to_source
from verifier.report import HASH_LOST, Exhibit, Run
from verifier.sources import Source
from verifier.vocabulary import GapKind, Role, Status

_HASHES_TEXT = ("deepsec",)  # These formats hash a file as UTF-8 text with LF line ends, not as its bytes.
_HINTS_TO_A_PROOF = 10
_COMMIT = re.compile("[0-9a-f]{7,64}")


def fit_run(run: Run, source: Source) -> tuple[Run, SourceFit]:
    fit = fit_to_source(cited_paths(run), source.sizes, *source.root, _Citations(run, source), run.scanned_in)
    run = _with_failures_placed(_with_mapped_paths(run, fit.mapping), source)
    if source.revision and _COMMIT.fullmatch(run.revision) and not source.revision.startswith(run.revision):
        run = _with_hashes_lost(run)
    return _with_hashes_of_bytes(run, source) if run.format in _HASHES_TEXT else run, fit


def within_its_folder(run: Run, source: Source | None) -> Run:
    """Keeps only as much of the scanned folder before each path as is a folder of the source."""
    if not run.folder:
        return run
    parts, cited, files = run.folder.split("/"), cited_paths(run), source.sizes if source else {}
    for depth in range(len(parts) + 1):
        mapping, kept = PathMapping("".join(f"{each}/" for each in parts[:depth])), "/".join(parts[depth:])
        if (
            any(mapping.apply(path) in files for path in cited)
            if cited
            else any(p.startswith(f"{kept}/") for p in files)
        ):
            break
    return replace(_with_mapped_paths(run, mapping), folder="")


def cited_paths(run: Run) -> set[str]:
    paths = {exhibit.path for discovery in run.discoveries for exhibit in discovery.exhibits}
    paths.update(path for path in run.manifests if not path.endswith("/"))
    return (paths | {file.path for file in run.files or ()}) - {""}


class _Citations:
    """A run's `PathEvidence`."""

    def __init__(self, run: Run, source: Source) -> None:
        self._run, self._source = run, source
        self._fits: dict[tuple[str, str], tuple[int, int]] = {}

    def proves(self, cited: str, file: str) -> bool:
        return self._fit(cited, file)[0] > 0

    def weight(self, cited: str, file: str) -> int:
        proofs, hints = self._fit(cited, file)
        return _HINTS_TO_A_PROOF * proofs + hints

    def same(self, file: str, other: str) -> bool:
        source = self._source
        return source.sizes[file] == source.sizes[other] and source.sha256(file) == source.sha256(other)

    @cached_property
    def _by_path(self) -> dict[str, list[Exhibit]]:
        stated = [Exhibit(Role.CONTEXT, file.path, sha256=file.sha256) for file in self._run.files or ()]
        exhibits = defaultdict(list)
        for exhibit in chain(stated, *(discovery.exhibits for discovery in self._run.discoveries)):
            exhibits[exhibit.path].append(exhibit)
        return exhibits

    def _fit(self, cited: str, file: str) -> tuple[int, int]:
        """The hashes and quotes that fit, and the line numbers that do. A model's line numbers show nothing."""
        if (cited, file) not in self._fits:
            exhibits, source = self._by_path[cited], self._source
            proofs, hints = sum(each.sha256 == source.sha256(file) for each in exhibits if each.sha256), 0
            placed = [each for each in exhibits if each.quote or each.lines]
            if placed and source.searchable(file):
                text = source.text(file)
                for each in placed:
                    found = anchor(text, each.quote, each.lines)
                    proofs += found.status is Status.ANCHORED
                    hints += bool(found.lines and each.lines and found.lines.overlaps(each.lines))
            self._fits[cited, file] = proofs, 0 if self._run.tool.is_model else hints
        return self._fits[cited, file]


def _with_failures_placed(run: Run, source: Source) -> Run:
    """A file that the tool failed on must not count as examined, so a path that fits none covers its namesakes."""
    lost = [gap for gap in run.gaps if gap.kind is GapKind.FAILED and gap.path not in source.sizes]
    if not lost:
        return run
    by_name = defaultdict(list)
    for path in source.sizes:
        by_name[basename(path)].append(path)
    placed = {
        gap: [
            replace(gap, path=path)
            for path in by_name[basename(gap.path)]
            if gap.path.endswith("/" + path) or path.endswith("/" + gap.path)
        ]
        for gap in lost
    }
    return replace(run, gaps=tuple(each for gap in run.gaps for each in placed.get(gap) or [gap]))


def _with_hashes_lost(run: Run) -> Run:
    """The tool counted its lines in another commit. Only a file's stated hash can show that they still hold."""
    stated = {file.path for file in run.files or () if file.sha256}

    def lost(exhibit: Exhibit) -> Exhibit:
        return exhibit if exhibit.sha256 or exhibit.path in stated else replace(exhibit, sha256=HASH_LOST)

    return replace(run, discoveries=tuple(replace(d, exhibits=tuple(map(lost, d.exhibits))) for d in run.discoveries))


def _with_hashes_of_bytes(run: Run, source: Source) -> Run:
    """Where the stated hash is that of the source's file as text, the file's own hash takes its place."""

    @cache
    def of_bytes(path: str, stated: str) -> str:
        if not stated or path not in source.sizes or stated == source.sha256(path) or not source.searchable(path):
            return stated
        text = source.read(path).decode(errors="replace").replace("\r\n", "\n")
        return source.sha256(path) if sha256(text.encode()).hexdigest() == stated else stated

    return replace(
        run,
        discoveries=tuple(
            replace(d, exhibits=tuple(replace(e, sha256=of_bytes(e.path, e.sha256)) for e in d.exhibits))
            for d in run.discoveries
        ),
        files=run.files and tuple(replace(file, sha256=of_bytes(file.path, file.sha256)) for file in run.files),
    )


def _with_mapped_paths(run: Run, mapping: PathMapping) -> Run:
    if mapping == PathMapping():
        return run
    map_path = mapping.apply
    return replace(
        run,
        discoveries=tuple(
            replace(d, root=map_path(d.root), exhibits=tuple(replace(e, path=map_path(e.path)) for e in d.exhibits))
            for d in run.discoveries
        ),
        unknowns=tuple(replace(unknown, path=map_path(unknown.path)) for unknown in run.unknowns),
        gaps=tuple(replace(gap, path=map_path(gap.path)) for gap in run.gaps),
        manifests=tuple(map_path(path) or "./" for path in run.manifests),
        files=None if run.files is None else tuple(replace(file, path=map_path(file.path)) for file in run.files),
    )
