"""Maps the paths of a report onto the source with one prefix for the whole run, never file by file."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import NamedTuple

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
        if not path or not path.startswith(self.strip) or (self.add and _ABSOLUTE.match(path)):
            return path
        return self.add + path.removeprefix(self.strip)

    def describe(self) -> str:
        if self.strip:
            return f"Paths were mapped onto the source by removing {self.strip}"
        return f"Paths were mapped onto the source by adding {self.add}" if self.add else ""


class SourceFit(NamedTuple):
    mapping: PathMapping = PathMapping()
    doubtful: frozenset[str] = frozenset()  # The source's files that the report may not mean, though its paths fit.


def best_mapping(
    cited: Collection[str], paths: Collection[str], root_name: str = "", location: str = ""
) -> PathMapping:
    """The prefix that maps most cited files. `root_name` and `location` say what the source's own folder is."""
    missing = [path for path in cited if path not in paths]
    if not missing:
        return PathMapping()
    if location and any(path.startswith(location + "/") for path in missing):
        return PathMapping(strip=location + "/")
    votes = _votes_to_strip(missing, paths) + _votes_to_add(cited, paths)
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
    proves: Callable[[str, str], bool],
) -> SourceFit:
    """The best mapping, and the files for which it is only a guess.

    `proves` says whether a quote or a hash shows that a cited path means a file of the source.
    """
    mapping = best_mapping(cited, paths, root_name, location)
    moved = {path: file for path in cited if (file := mapping.apply(path)) != path and file in paths}
    if mapping.add and any(path in paths and proves(path, path) and not proves(path, moved[path]) for path in moved):
        return SourceFit()
    if mapping.strip and mapping.strip != location + "/" and not _names_root(mapping, root_name):
        installed = _INSTALLED.search("/" + mapping.strip)
        by_name_alone = len(moved) == 1 and "/" not in "".join(moved.values())
        if (installed or by_name_alone) and not any(proves(path, file) for path, file in moved.items()):
            return SourceFit() if installed else SourceFit(mapping, frozenset(moved.values()))
    if mapping == PathMapping():
        return SourceFit(
            mapping, frozenset(path for path in _also_in_a_subfolder(cited, paths) if not proves(path, path))
        )
    return SourceFit(mapping)


def _also_in_a_subfolder(cited: Collection[str], paths: Collection[str]) -> set[str]:
    """The cited files that stand both at the root and in a folder which fits the report at least as well."""
    found = {path for path in cited if path in paths}
    if not 0 < len(found) < len(cited):
        return set()
    rivals = [mapping for mapping, mapped in _votes_to_add(cited, paths).items() if mapped >= len(found)]
    return {path for path in found if any(mapping.apply(path) in paths for mapping in rivals)}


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


def _votes_to_add(cited: Collection[str], paths: Collection[str]) -> Counter[PathMapping]:
    """How many cited files each folder holds, if it holds one that the root lacks."""
    wanted = set(cited)
    fits = [
        (PathMapping(add=path[: slash.end()]), path[slash.end() :])
        for path in paths
        for slash in re.finditer("/", path)
        if path[slash.end() :] in wanted
    ]
    useful = {mapping for mapping, path in fits if path not in paths}
    return Counter(mapping for mapping, _ in fits if mapping in useful)
