"""Finds a package's entry in a manifest or a lock file. They all put its version on its line, or just below it."""

import re
from collections.abc import Collection
from typing import NamedTuple

from verifier.packages.names import comparable_name
from verifier.report import Lines
from verifier.source_text import SourceText

_LONGEST_LINE = 1000
_WORD = re.compile(r"@?[\w./-]+")
_COMMENT = ("#", "//", "<!--", ";")
_BESIDE = re.compile(
    r"""(?:\[[\w, -]*\])?["']?(?:\s+Version=|\s*=\s*\{\s*version\s*=)?[\s"':,(@]*+"""
    r"""(?:(?P<range>[<>^~!]=?|~>)|=+)?[\s"']*+(?P<version>v?\d[\w.+!-]*)"""
)
_BELOW = re.compile(r"""\s*["<]?version["':=>\s]+(?:==)?(?P<version>v?\d[\w.+!-]*)""")


class Entry(NamedTuple):
    lines: Lines
    version: str  # Empty unless the entry pins one.


def entries_in(text: SourceText, names: Collection[str] | None = None) -> dict[str, list[Entry]]:
    """Each line that names one of these packages, or any word, by `comparable_name`."""
    found: dict[str, list[Entry]] = {}
    for number, line in enumerate(() if text.binary else text.lines, 1):
        if len(line) > _LONGEST_LINE or line.lstrip().startswith(_COMMENT):
            continue
        for word in _WORD.finditer(line.partition(" #")[0]):
            name = comparable_name(word[0].rpartition("node_modules/")[2].lstrip("/"))
            if names is None or name in names:
                found.setdefault(name, []).append(_entry(text.lines, number, word.end()))
    return found


def _entry(lines: list[str], number: int, end: int) -> Entry:
    if number < len(lines) and len(lines[number]) <= _LONGEST_LINE and (below := _BELOW.match(lines[number])):
        return Entry(Lines(number, number + 1), below["version"])
    beside = _BESIDE.match(lines[number - 1], end)
    return Entry(Lines(number, number), beside["version"] if beside and not beside["range"] else "")


def entry_of(entries: list[Entry], version: str) -> Entry | None:
    """None where the manifest pins only other versions, as it is then not what the tool read."""
    pinned = [each for each in entries if each.version]
    if not pinned:
        return entries[0] if len(set(entries)) == 1 else None
    fitting = [each for each in pinned if not version or each.version.lstrip("v") == version.lstrip("v")]
    if len({each.version for each in fitting}) != 1:
        return None
    return max(fitting, key=lambda each: each.lines.end - each.lines.start)  # Its own block, before a mention of it.
