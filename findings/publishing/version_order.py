"""The order of an advisory's versions. They are free text from any ecosystem, so only a certain order counts."""

import re

from packaging.version import Version

from findings.errors import Refused
from findings.publishing.advisory_text import AdvisoryText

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


def starts_too_late(wording: AdvisoryText) -> bool:
    return compare_versions(wording.first_version, wording.last_version) == 1


def affected_since_fix(wording: AdvisoryText, fixed_in: str) -> str:
    """A version that the advisory calls affected, and that is not before the fix. Empty if there is none."""
    affected = (wording.last_version, wording.first_version)
    return next((each for each in affected if compare_versions(fixed_in, each) in (-1, 0)), "")


def require_fix_after_flaw(wording: AdvisoryText, fixed_in: str) -> None:
    if affected := affected_since_fix(wording, fixed_in):
        raise Refused(
            f"It cannot be fixed in {fixed_in}, because the advisory says that {affected} is affected. "
            "The fixed version must be the later one."
        )
