"""Tells whether two lists of files are of one tree."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

from verifier.sources import PinnedFile

_VERSION = re.compile(r"(?:\.(?:zip|tar|tgz|gz|bz2|xz))+$|[-_.v]*\d[\da-f.]*")  # Or an archive's ending.


class Listing(Protocol):
    """What is known of a source without reading its files."""

    @property
    def name(self) -> str: ...

    @property
    def sizes(self) -> Mapping[str, int]: ...

    @property
    def manifest(self) -> Sequence[PinnedFile]: ...


def is_same_tree(earlier: Mapping[str, str], source: Listing) -> bool:
    """At least half of the earlier files are still there by path."""
    return bool(earlier) and 2 * len(earlier.keys() & source.sizes.keys()) >= len(earlier)


def unchanged_files(earlier: Mapping[str, str], source: Listing) -> int:
    """An empty file says nothing."""
    return sum(bool(file.size) and earlier.get(file.path) == file.sha256 for file in source.manifest)


def shares_only_names(earlier: Mapping[str, str], earlier_name: str, source: Listing) -> bool:
    """Many paths are the same, and too few of their files, as in two services that were made with one framework."""
    unchanged = unchanged_files(earlier, source)
    changed = sum(earlier.get(file.path, file.sha256) != file.sha256 for file in source.manifest)
    if _VERSION.sub("", earlier_name) == _VERSION.sub("", source.name):
        return changed >= 4 and changed > 4 * unchanged
    return changed >= 3 and changed > unchanged
