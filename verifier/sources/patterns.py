"""What a person searches for: text or a regular expression, a filter of paths, or roughly a file's name."""

import fnmatch
import heapq
import re
from collections.abc import Callable, Iterable
from mmap import mmap

import re2

from verifier import limits
from verifier.errors import BadInput

WINDOW = 64 * 1024  # Bytes that are searched at once, so that the time can be checked in between.
_OVERLAP = 4096  # Only a line that is longer than a window is cut, and only a longer match can be missed there.
_LARGEST_PROGRAM = 3000  # RE2's time is at most a window's size times this.


class TextPattern:
    """Matches within a line. RE2 never backtracks, so no pattern takes more than linear time."""

    def __init__(self, text: str, *, regex: bool = False, ignore_case: bool = False) -> None:
        if not 0 < len(text) <= limits.PATTERN_CHARACTERS:
            raise BadInput(f"Search for 1 to {limits.PATTERN_CHARACTERS} characters.")
        if "\n" in text or "\r" in text:
            raise BadInput("A search matches within one line, so it cannot hold a line break.")
        self._literal = text.encode(errors="replace")
        self._regex = _compiled(self._literal, regex, ignore_case) if regex or ignore_case else None

    def first_in(self, data: mmap, start: int, end: int) -> tuple[tuple[int, int] | None, int]:
        """The first match in one window from `start`, and if there is none, where the next window starts."""
        if self._regex is None:
            found = data.find(self._literal, start, end)
            return (found, found + len(self._literal)) if found >= 0 else None, end
        last = following = min(start + WINDOW, end)
        if last < end:
            line_end = data.rfind(b"\n", start, last) + 1
            last, following = (line_end, line_end) if line_end else (last, last - _OVERLAP)
        match = self._regex.search(data, start, last)
        return match.span() if match and match.start() < last else None, following


def _compiled(pattern: bytes, regex: bool, ignore_case: bool) -> "re2._Regexp":
    options = re2.Options()
    options.log_errors, options.never_nl, options.never_capture = False, True, True
    options.case_sensitive, options.max_mem = not ignore_case, 2 * limits.MB
    try:
        compiled = re2.compile(b"(?m)" + (pattern if regex else re2.escape(pattern)), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise BadInput(
            f"The regular expression cannot be used: {cause}. It may not look ahead, look behind or refer back."
        ) from error
    if compiled.programsize > _LARGEST_PROGRAM:
        raise BadInput("The regular expression is too large. Use smaller counts in its repeats.")
    return compiled


def path_filter(text: str) -> Callable[[str], bool]:
    """Words that are part of a path, or patterns such as `*.py`. One must fit, and none that starts with a minus."""
    if len(text) > limits.PATTERN_CHARACTERS:
        raise BadInput(f"A filter of paths may have {limits.PATTERN_CHARACTERS} characters.")
    words = text.split()
    wanted = [_path_test(each) for each in words if not each.startswith("-")]
    unwanted = [_path_test(each[1:]) for each in words if each.startswith("-") and each != "-"]
    return lambda path: (not wanted or any(fits(path) for fits in wanted)) and not any(fits(path) for fits in unwanted)


def _path_test(word: str) -> Callable[[str], object]:
    if "*" in word or "?" in word:
        pattern = re.compile(fnmatch.translate(f"*/{word.removeprefix('**/').lstrip('/')}"))
        return lambda path: pattern.match("/" + path)
    return lambda path: word in "/" + path


def closest_paths(paths: Iterable[str], typed: str, limit: int) -> tuple[list[str], int]:
    """The best of those that hold the typed characters in order, and how many do."""
    wanted = "".join(typed.lower().split())[: limits.PATTERN_CHARACTERS]
    in_order = re.compile("".join(f"[^{each}]*+{each}" for each in map(re.escape, wanted))).match

    def rank(path: str) -> tuple[bool, bool, bool, bool, int, str]:
        lower = path.lower()
        name = lower.rpartition("/")[2]
        return not name.startswith(wanted), wanted not in name, wanted not in lower, not in_order(name), len(path), path

    found = [path for path in paths if in_order(path.lower())]
    return heapq.nsmallest(limit, found, key=rank), len(found)
