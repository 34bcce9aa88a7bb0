"""Maps the paths of a report onto the source with one prefix for the whole run, never file by file."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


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


def best_mapping(
    cited: Collection[str], paths: Collection[str], root_name: str = "", location: str = ""
) -> PathMapping:
    """The prefix that maps most cited files. `root_name` and `location` say what the source's own folder is."""
    missing = [path for path in cited if path not in paths]
    if not missing:
        return PathMapping()
    if location and any(path.startswith(location + "/") for path in missing):
        return PathMapping(strip=location + "/")
    votes = _votes_to_strip(missing, paths) + _votes_to_add(set(missing), paths)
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


def _votes_to_add(missing: set[str], paths: Collection[str]) -> Counter[PathMapping]:
    return Counter(
        PathMapping(add=path[: slash.end()])
        for path in paths
        for slash in re.finditer("/", path)
        if path[slash.end() :] in missing
    )
