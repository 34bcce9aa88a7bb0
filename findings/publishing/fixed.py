"""The one meaning of "fixed", for the disclosure, the remediation clock and the exports."""

from findings.evidence.merged_groups import all_gone
from findings.models import Finding
from findings.models.advisories import disclosure_of


def is_fixed(group: list[Finding]) -> bool:
    """A person recorded the day of the fix, or runs found the whole group gone. The kept finding comes first."""
    return disclosure_of(group[0]).fixed_on is not None or all_gone(group)
