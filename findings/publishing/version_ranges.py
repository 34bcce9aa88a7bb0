"""Reads the versions that people type, and makes one affected range of each branch."""

import re
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple

from findings.errors import Refused
from findings.publishing.advisory_text import AdvisoryText
from findings.publishing.version_order import compare_versions, next_branch
from verifier.text import one_line, shorten

_SEPARATOR = re.compile(r"(?i)[,;&]|\|\||\s(?:and|or)\s")
_FROM = re.compile(r"(?i)\A(?:>=|≥|from\s|since\s)\s*")
_ONWARDS = re.compile(r"(?i)\s(?:and|or)\s(?:later|newer|above|up)\b")
_VERSION = re.compile(r"(?a)\w[\w.+~:!/@-]{0,199}")
_WILDCARD_OR_SPAN = re.compile(r"(?i)\.x\b|\.\.|\Av?\d+(?:\.\d+-v?\d+\.\d+|\.\d+\.\d+-v?\d+\.\d+\.\d+)\Z")


class VersionRange(NamedTuple):
    """It ends before `fixed`, or else with `last`. With neither, it has no end."""

    first: str
    fixed: str = ""
    last: str = ""


class AffectedVersions(NamedTuple):
    ranges: list[VersionRange]
    examined: str
    fixes: list[str]


def is_one_version(text: str) -> bool:
    return bool(_VERSION.fullmatch(text)) and not _WILDCARD_OR_SPAN.search(text)


def first_versions(text: str) -> list[str]:
    """Earliest first. Empty if the text is no list of versions."""
    return _versions(text)


def fixed_versions(text: str) -> list[str]:
    """Earliest first. Empty unless the text is a list of versions, each of another branch."""
    fixes = _versions(text)
    return fixes if all(next_branch(*pair) for pair in pairwise(fixes)) else []


def affected_versions(wording: AdvisoryText, fixed_in: str) -> AffectedVersions:
    """A stored value that is no version, or that would make a range run backwards, is left out.

    A range starts only where a person said so, or at the version examined: that says nothing of those before it.
    """
    examined = wording.last_version if is_one_version(wording.last_version) else ""
    starts = [] if _starts_too_late(wording) else first_versions(wording.first_version)
    fixes = [] if _affected_since_fix(wording, fixed_in) else fixed_versions(fixed_in)
    inferred = _branch_starts(starts, fixes)
    if not starts and examined and fixes:
        starts, inferred = [examined], [each for each in inferred if not _at_most(each, examined)]
    starts = sorted([*starts, *inferred], key=_ORDER)
    ranges = [_range(first, following, examined, fixes) for first, following in pairwise([*starts, ""])]
    return AffectedVersions(ranges, examined, fixes)


def require_affected_versions(wording: AdvisoryText, was: AdvisoryText) -> None:
    """What the edit left alone may stay: a tool can claim any text as a version."""
    first, last = wording.first_version, wording.last_version
    if first and first != was.first_version and not first_versions(first):
        raise Refused(
            f"{_quoted(first)} does not say where the flaw begins. Give one version, or one for each branch, such as "
            "1.4.0, 2.1.0. A range ends with “Fixed in”, under Disclosure and embargo."
        )
    if last and last != was.last_version and not is_one_version(last):
        raise Refused(f"{_quoted(last)} is not one version. Give the one that was examined, such as 2.3.0.")
    if _starts_too_late(wording):
        raise Refused(f"The first affected version, {first}, is later than the one examined.")


def require_fixed_versions(fixed_in: str) -> None:
    if not fixed_versions(fixed_in):
        raise Refused(
            f"“Fixed in” takes a version, such as 2.4.1, or one for each branch, such as 1.9.4, 2.3.1. "
            f"{_quoted(fixed_in)} is neither."
        )


def require_fix_after_flaw(wording: AdvisoryText, fixed_in: str) -> None:
    if affected := _affected_since_fix(wording, fixed_in):
        raise Refused(
            f"It cannot be fixed in {fixed_in}, because the advisory says that {affected} is affected. "
            "The fixed version must be the later one."
        )


def is_later_than_examined(wording: AdvisoryText, version: str) -> bool:
    """Only where the order is certain: 5.3.1-staging may be 5.3.1."""
    return compare_versions(version, wording.last_version) == 1


_ORDER = cmp_to_key(lambda one, other: compare_versions(str(one), str(other)) or 0)


def _versions(text: str) -> list[str]:
    versions = [_FROM.sub("", each.strip()) for each in _SEPARATOR.split(_ONWARDS.sub("", text)) if each.strip()]
    if not all(is_one_version(each) and re.search("[0-9]", each) for each in versions):
        return []
    if len(versions) > 1 and not all("." in each or each == "0" for each in versions):  # "1,2" may be a typing error.
        return []
    ordered = sorted(versions, key=_ORDER)
    return ordered if all(compare_versions(*pair) == -1 for pair in pairwise(ordered)) else []


def _at_most(one: str, other: str) -> bool:
    return compare_versions(one, other) in (-1, 0)


def _branch_starts(starts: list[str], fixes: list[str]) -> list[str]:
    """Where the flaw begins again after a fix, for each later fix whose branch was given no start."""
    return [
        start
        for earlier, later in pairwise(fixes)
        if not any(_at_most(earlier, each) and not _at_most(later, each) for each in starts)
        and not _at_most(later, start := next_branch(earlier, later))
    ]


def _range(first: str, following: str, examined: str, fixes: list[str]) -> VersionRange:
    """`following` starts the next range."""
    fixed = next((each for each in fixes if not _at_most(each, first)), "")
    if fixed and (not following or _at_most(fixed, following)):
        return VersionRange(first, fixed=fixed)
    if examined and compare_versions(first, examined) != 1 and not _at_most(following, examined):
        return VersionRange(first, last=examined)
    return VersionRange(first, last=first if following or examined else "")


def _starts_too_late(wording: AdvisoryText) -> bool:
    return any(
        compare_versions(first, wording.last_version) == 1 for first in first_versions(wording.first_version)[:1]
    )


def _affected_since_fix(wording: AdvisoryText, fixed_in: str) -> str:
    """A version that the advisory calls affected, and that has the fix of its branch. Empty if there is none."""
    given, fixes, examined = first_versions(wording.first_version), fixed_versions(fixed_in), wording.last_version
    starts = [*given[1:], *_branch_starts(given, fixes)]
    for fix in fixes:
        if _at_most(fix, examined) and not any(_at_most(fix, each) and _at_most(each, examined) for each in starts):
            return examined
    return given[0] if given and fixes and _at_most(fixes[0], given[0]) else ""


def _quoted(text: str) -> str:
    return f"“{shorten(one_line(text), 60)}”"
