"""What feeds a sink in a language that has no grammar here: the earlier lines that assign a name which it uses.

The earlier lines of its function that test something or leave count as its checks.
"""

import re
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict

from verifier.symbols.feeds import Feeds
from verifier.symbols.passages import MOST_PASSAGES, Passage
from verifier.symbols.shell_reads import shell_reads

_EXTENSION = re.compile(
    r"(?i)\.(?:kts?|scala|groovy|gradle|swift|dart|mm?|p[lm]|r|exs?|lua|(?:ba|z)?sh|ps1|vue|svelte)\Z"
)
_CHECK = re.compile(rb"(?m)^(?![ \t]*+(?:#|//)).*?\b(?:if|unless|guard|require|check|return|throw|exit|die)\b.*")
_ASSIGNMENT = re.compile(rb"(?m)^[ \t]*+(?:[A-Za-z]\w*+ +){0,3}[$@%]?(\w++)(?:: ?[\w<>?.]+)? *(?:[-+.]?=(?![=>])|<-).*")
_FUNCTION = re.compile(
    rb"(?m)^[ \t]*+(?:(?:[a-z]++ ){0,4}(?:fun|func|def|defp|sub|function) +([\w.]+)|(\w+) *\(\) *\{)"
)
_NAME = re.compile(rb"[A-Za-z_]\w*")


def is_unparsed_program(path: str) -> bool:
    return _EXTENSION.search(path) is not None


class UnparsedFeedFinder:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._assignments = defaultdict[bytes, list[tuple[int, int]]](list)
        for found in _ASSIGNMENT.finditer(data):
            self._assignments[found[1]].append(found.span())
        for name, span in shell_reads(data):
            insort(self._assignments[name], span)
        self._checks = [each.span() for each in _CHECK.finditer(data)]
        self._functions = [
            (0, ""),
            *((each.start(), (each[1] or each[2]).decode()) for each in _FUNCTION.finditer(data)),
        ]

    def feeds_of(self, start: int, end: int) -> Feeds:
        """The function is the last one that begins before it. A name that is assigned there hides one from outside."""
        begins, function = self._functions[bisect_right(self._functions, start, key=lambda each: each[0]) - 1]
        pending, names, found = _NAME.findall(self._data, start, end), set(), set[tuple[int, int]]()
        while pending and len(found) <= MOST_PASSAGES:
            if (name := pending.pop()) not in names:
                names.add(name)
                earlier = [each for each in self._assignments[name][: MOST_PASSAGES + 1] if each[1] <= start]
                for each in [each for each in earlier if each[0] >= begins] or earlier:
                    found.add(each)
                    pending += _NAME.findall(self._data, *each)
        if len(found) > MOST_PASSAGES or any(len(self._assignments[name]) > MOST_PASSAGES for name in names):
            return Feeds(function, [((0, len(self._data)),)], [], [])
        first, last = (bisect_left(self._checks, (offset,)) for offset in (begins, start))
        checks: list[Passage] = [
            (each,) for each in self._checks[max(first, last - MOST_PASSAGES) : last] if each[1] <= start
        ]
        return Feeds(function, [(each,) for each in sorted(found)], [], checks)
