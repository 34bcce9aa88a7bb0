"""Which version of a package has a fix. Only an order that is certain counts."""

import re
from collections.abc import Iterable
from functools import cmp_to_key, lru_cache

# A release, which may have an epoch before it and a distribution's revision after it: `1:2.36.1-8+deb11u1`.
_VERSION = re.compile(r"v?(?:(\d{1,9}):)?(\d{1,18}(?:\.\d{1,18})*)(.{0,100})")
_MOST_CANDIDATES = 20
_REVISION = re.compile(r"[a-z]?(?:[-+_]r?\d.*|\+[a-z].*)?")  # What follows a release, and is no pre-release.
_PRE_RELEASE = re.compile(r"(?i)~|(?<![a-z])(?:alpha|beta|rc|pre|dev|snapshot|canary|next|m\d)|^[ab]\d")


@lru_cache(maxsize=16384)
def compare(one: str, other: str) -> int | None:
    """-1, 0 or 1, and None if that is not certain."""
    if one == other:
        return 0
    if not (left := _VERSION.fullmatch(one)) or not (right := _VERSION.fullmatch(other)):
        return None
    if (first := _release(left)) != (second := _release(right)):
        return -1 if first < second else 1
    ours, theirs = left[3], right[3]
    early = [bool(_PRE_RELEASE.search(each)) for each in (ours, theirs)]
    if ours == theirs or (any(early) and not (ours and theirs)):
        return early[1] - early[0]
    if any(early) or not (_REVISION.fullmatch(ours) and _REVISION.fullmatch(theirs)):
        return None
    return (_natural(ours) > _natural(theirs)) - (_natural(ours) < _natural(theirs))


def _release(version: re.Match[str]) -> list[int]:
    numbers = [int(version[1] or 0), *map(int, version[2].split("."))]
    return numbers + [0] * (8 - len(numbers))


def _natural(revision: str) -> list[tuple[str, int]]:
    return [(letters, int(digits or 0)) for letters, digits in re.findall(r"(\D*)(\d*)", revision)]


def _in_order(versions: Iterable[str]) -> list[str]:
    return sorted(versions, key=cmp_to_key(lambda one, other: compare(str(one), str(other)) or 0))


@lru_cache(maxsize=4096)
def fixes_in(fixed: str) -> tuple[str, ...]:
    """Earliest first."""
    return tuple(_in_order(dict.fromkeys(each for part in fixed.split(",") if (each := part.strip(" >=v")))))


def has_fix(version: str, fixed: str) -> bool:
    """It is past the last fix, or past the fix of its own branch."""
    fixes = fixes_in(fixed)
    past = [each for each in fixes if compare(version, each) in (0, 1)]
    if not past or len(past) == len(fixes):
        return bool(past)
    ours, theirs = (each.removeprefix("v").split(".") for each in (version, past[-1]))
    return ours[:2] == theirs[:2] or version == past[-1]


def best_upgrade(installed: Iterable[str], fixed: list[str]) -> tuple[str, int]:
    """The lowest version that clears most of a package's findings, and how many. `fixed` has each finding's fixes."""
    installed = set(installed)
    later = {each for text in fixed for each in fixes_in(text) if all(compare(each, had) != -1 for had in installed)}
    cleared = [(each, sum(has_fix(each, text) for text in fixed)) for each in _in_order(later)[-_MOST_CANDIDATES:]]
    return max(cleared, key=lambda each: each[1], default=("", 0))
