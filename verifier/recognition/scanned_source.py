"""Tells whether a report came with the source that was scanned, or with an unrelated one."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

from verifier.checking import CheckedRun
from verifier.sources import PinnedFile, Source
from verifier.vocabulary import Status

_MIN_QUOTES = 3  # Fewer refused quotes are taken for the tool's mistakes.
_REFUSED_FOR_EACH_FOUND = 4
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


def is_unrelated(checked: CheckedRun, source: Source, earlier: Mapping[str, str] | None) -> bool:
    """`earlier` has the file hashes of the last source that fitted a run of its tool and scope."""
    if any(file.path in source.sizes and file.sha256 == source.sha256(file.path) for file in checked.run.files or ()):
        return False
    exhibits = [exhibit for finding in checked.findings for exhibit in finding.exhibits if exhibit.path]
    found = {(each.path, each.lines) for each in exhibits if each.status.found}
    refused = [each for each in exhibits if each.status in (Status.NO_FILE, Status.CHANGED, Status.ABSENT)]
    if len(refused) <= _REFUSED_FOR_EACH_FOUND * len(found):
        return False
    if earlier and not is_same_tree(earlier, source):
        return True
    if earlier and any(file.size and earlier.get(file.path) == file.sha256 for file in source.manifest):
        return False
    # A model invents quotes from files that exist, and a place with no quote may be a host or an image.
    excused = Status.ABSENT if checked.run.tool.is_model else None
    quotes = {(each.path, each.mark.text) for each in refused if each.mark and each.status is not excused}
    return len(quotes) >= _MIN_QUOTES
