"""The order of an advisory's versions. They are free text from any ecosystem, so only a certain order counts."""

import re

from packaging.version import Version

# A lone number counts only without a suffix, as the start of a commit's hash is no version.
_RELEASE = re.compile(r"(?i)v?([0-9]{1,18}(?:\.[0-9]{1,18})+(?![0-9])|[0-9]{1,18}\Z)([a-z0-9.+_~-]{0,60})")
# All ecosystems order these alike. They do not agree on `1.0-1`, `1.0a` or `1.0+2`.
_PRE_RELEASE = re.compile(r"(?i)(?:[-.]?(?:(?:alpha|beta|rc)\.?[0-9]*|[ab][0-9]+))?")


def compare_versions(one: str, other: str) -> int | None:
    """-1 if `one` is earlier, 0 if they are the same, 1 if it is later, and None if that is not certain."""
    left, right = _RELEASE.fullmatch(one.strip()), _RELEASE.fullmatch(other.strip())
    if not left or not right:
        return None
    first, second = Version(left[1]), Version(right[1])
    if first == second and left[2] != right[2]:
        if not (_PRE_RELEASE.fullmatch(left[2]) and _PRE_RELEASE.fullmatch(right[2])):
            return None
        first, second = Version(left[0]), Version(right[0])
    return (first > second) - (first < second)


def next_branch(earlier: str, later: str) -> str:
    """The first release after the branch of `earlier`: 2.0.0 for 1.9.4 and 2.3.1, and 5.3.0 for 5.2.4 and 5.3.2.

    Empty if the two are of one branch.
    """
    left, right = _RELEASE.fullmatch(earlier), _RELEASE.fullmatch(later)
    if not left or not right:
        return ""
    numbers, others = Version(left[1]).release, Version(right[1]).release
    for place, (number, other) in enumerate(zip(numbers[:-1], others, strict=False)):
        if number != other:
            start = (*numbers[:place], number + 1, *[0] * (len(others) - place - 1))
            return later[: right.start(1)] + ".".join(map(str, start))
    return ""
