from findings.models import Finding
from findings.vocabulary import AttentionFlag, FindingState

_UNDECIDED = (FindingState.OPEN, FindingState.WAITING, FindingState.RETRACTED)


def takes_a_flag(finding: Finding) -> bool:
    """It has a decision to look at again, and no graver flag already."""
    return finding.state not in _UNDECIDED and finding.flag in ("", AttentionFlag.NEARBY_CHANGED)
