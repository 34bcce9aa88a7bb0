"""Tells whether a report came with the source that was scanned, or with an unrelated one."""

from collections.abc import Mapping

from verifier.checking import CheckedRun
from verifier.recognition.scanned_source import is_same_tree
from verifier.sources import Source
from verifier.vocabulary import Status

_MIN_QUOTES = 3  # Fewer refused quotes are taken for the tool's mistakes.
_REFUSED_FOR_EACH_FOUND = 4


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
