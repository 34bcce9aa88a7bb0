"""A flaw in someone else's code is fixed by moving to a version, so its fix has to name one."""

import re

from findings.errors import Refused
from findings.models import Finding

_ADVISORY = re.compile(r"(?i)(?:GHSA|PYSEC|RUSTSEC|GO|OSV|SNYK|DSA|RHSA|USN)-\w+-\w")


def is_dependency(finding: Finding) -> bool:
    """By a published advisory's id. A component alone says nothing: it can be the project's own."""
    return bool(finding.cve or _ADVISORY.match(finding.rule))


def require_version(finding: Finding, version: str) -> None:
    if is_dependency(finding) and not version:
        raise Refused("This is a flaw in a dependency, so its fix names a version. Write “removed” if it was removed.")
