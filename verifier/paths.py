"""Maps the paths of a report onto the source with one prefix for the whole run, never file by file."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple, Protocol

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_INSTALLED = re.compile(r"/(node_modules|bower_components|(site|dist)-packages|vendor|gems|pkg/mod|\.cargo|\.m2)/")


@lru_cache(maxsize=4096)
def normalise_path(path: str) -> str:
    """Forward slashes, with no `.` and no inner `..`."""
    path = path.strip().replace("\\", "/")
    normal = posixpath.normpath(path) if path else ""
    return "" if normal == "." else normal


class PathMapping(NamedTuple):
    strip: str = ""
    add: str = ""

    def apply(self, path: str) -> str:
        rest = path.removeprefix(self.strip)
        if not path or not path.startswith(self.strip) or (self.add and _ABSOLUTE.match(rest)):
            return path
        return self.add + rest

    def describe(self) -> str:
        steps = [f"{verb} {prefix}" for verb, prefix in (("removing", self.strip), ("adding", self.add)) if prefix]
        return f"Paths were mapped onto the source by {' and '.join(steps)}" if steps else ""


class SourceFit(NamedTuple):
    mapping: PathMapping = PathMapping()
    doubtful: frozenset[str] = frozenset()  # The source's files that the report may not mean, though its paths fit.


class PathEvidence(Protocol):
    """What a report shows of the file that a cited path means."""

    def proves(self, cited: str, file: str) -> bool:
        """A quote anchors in the file, or the stated hash is the file's."""

    def weight(self, cited: str, file: str) -> int:
        """How much of what the report says fits the file. Only a comparison with another file means anything."""

    def same(self, file: str, other: str) -> bool:
        """The two have the same bytes, so either shows the right lines."""


def best_mapping(
    cited: Collection[str], paths: Collection[str], root_name: str = "", location: str = ""
) -> PathMapping:
    """The prefix that maps most cited files. `root_name` and `location` say what the source's own folder is."""
    missing = [path for path in cited if path not in paths]
    if not missing:
        return PathMapping()
    if location and any(path.startswith(location + "/") for path in missing):
        return PathMapping(strip=location + "/")
    holding = _folders_holding(cited, paths)
    votes = _votes_to_strip(missing, paths) + Counter(
        {PathMapping(add=folder): len(held) for folder, held in holding.items() if not held.isdisjoint(missing)}
    )
    found = len(cited) - len(missing)
    credible = [
        mapping
        for mapping, mapped in votes.items()
        if _ABSOLUTE.match(mapping.strip)
        or (mapped > found and 2 * mapped >= len(cited) and (mapped > 1 or _names_root(mapping, root_name)))
    ]
    credible.sort(key=lambda mapping: (-votes[mapping], bool(mapping.add), len(mapping.strip)))
    if not credible or (credible[0].add and len(credible) > 1 and votes[credible[0]] == votes[credible[1]]):
        return PathMapping()
    return credible[0]


def fit_to_source(
    cited: Collection[str],
    paths: Collection[str],
    root_name: str,
    location: str,
    evidence: PathEvidence,
    scanned_in: str = "",
) -> SourceFit:
    """The best mapping, and the files for which it is only a guess. `scanned_in` is the tool's working directory."""
    mapping, proves = best_mapping(cited, paths, root_name, location), evidence.proves
    files = {path: file for path in cited if (file := mapping.apply(path)) in paths}
    moved = {path: file for path, file in files.items() if file != path}
    if mapping.add:
        at_root = any(path in paths and proves(path, path) and not proves(path, moved[path]) for path in moved)
        return SourceFit() if at_root else SourceFit(mapping)
    if not files or (location and mapping.strip == location + "/"):
        return SourceFit(mapping)
    rivals = [] if mapping.strip and _names_root(mapping, root_name) else _subfolders(mapping, cited, paths, len(files))
    if mapping.strip:
        votes = _votes_to_strip([path for path in cited if path not in paths], paths)
        rivals += [each for each, mapped in votes.items() if each != mapping and mapped >= len(moved)]
    fit = _against_rivals(mapping, files, rivals, paths, evidence)
    if fit.doubtful and not mapping.strip and scanned_in:
        stated = [each for each in rivals if f"{scanned_in}/".endswith("/" + each.add)]
        if scanned_in == location or (not stated and posixpath.basename(scanned_in) == root_name):
            return SourceFit()
        if stated and root_name not in (each.add.rstrip("/") for each in stated):
            return SourceFit(max(stated, key=lambda each: len(each.add)))
    if fit.mapping == mapping and mapping.strip and not _names_root(mapping, root_name):
        installed = _INSTALLED.search("/" + mapping.strip)
        by_name_alone = len(moved) == 1 and "/" not in "".join(moved.values())
        if (installed or by_name_alone) and not any(proves(path, file) for path, file in moved.items()):
            return SourceFit() if installed else SourceFit(mapping, frozenset(moved.values()))
    return fit


def _subfolders(mapping: PathMapping, cited: Collection[str], paths: Collection[str], found: int) -> list[PathMapping]:
    """The folders that hold as many cited files as the root does. Nobody scans from inside an installed package."""
    return [
        PathMapping(mapping.strip, folder)
        for folder, held in _folders_holding({*map(mapping.apply, cited)}, paths).items()
        if len(held) >= found and not _INSTALLED.search("/" + folder)
    ]


def _against_rivals(
    mapping: PathMapping,
    files: dict[str, str],
    rivals: list[PathMapping],
    paths: Collection[str],
    evidence: PathEvidence,
) -> SourceFit:
    """A rival wins if the report fits it better than any other. Where there is no winner, the files are in doubt."""
    contested = {
        rival: {
            path: other
            for path, file in files.items()
            if (other := rival.apply(path)) in paths and not evidence.same(file, other)
        }
        for rival in rivals
    }
    leads = {
        rival: sum(evidence.weight(path, other) - evidence.weight(path, files[path]) for path, other in own.items())
        for rival, own in contested.items()
    }
    most = max(leads.values(), default=0)
    if most > 0 and len(best := [rival for rival, lead in leads.items() if lead == most]) == 1:
        return SourceFit(best[0])
    return SourceFit(
        mapping, frozenset(files[path] for rival in rivals if leads[rival] >= 0 for path in contested[rival])
    )


def _names_root(mapping: PathMapping, root_name: str) -> bool:
    """Whether the prefix ends in the source's folder name. One match is weak: `vendor/run.php` is not `run.php`."""
    return bool(root_name) and ("/" + mapping.strip).endswith(f"/{root_name}/")


def _votes_to_strip(missing: list[str], paths: Collection[str]) -> Counter[PathMapping]:
    return Counter(
        PathMapping(strip=path[: slash.end()])
        for path in missing
        for slash in re.finditer("/", path)
        if path[slash.end() :] in paths
    )


def _folders_holding(cited: Collection[str], paths: Collection[str]) -> dict[str, set[str]]:
    """For each folder below the root, the cited paths that lead from it to a file."""
    wanted, names = set(cited), {path.rpartition("/")[2] for path in cited}
    holding = defaultdict(set)
    for path in paths:
        if path.rpartition("/")[2] in names:
            for slash in re.finditer("/", path):
                if path[slash.end() :] in wanted:
                    holding[path[: slash.end()]].add(path[slash.end() :])
    return holding
