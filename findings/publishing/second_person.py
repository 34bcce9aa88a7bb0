"""The two-person rule: whoever promoted a finding, last edited its advisory, or changed its score cannot approve it."""

from findings.evidence.history import FindingHistory
from findings.vocabulary import Action, FindingState

_SCORE_FIELDS = ("vector", "decided_severity")  # An event's `after` holds only the fields that it changed.


def barred_approvers(case: FindingHistory) -> dict[int, str]:
    """By user id: why that person may not approve the finding."""
    if case.project.works_alone:
        return {}
    promotion = case.promotion if case.finding.state == FindingState.PROMOTED else None
    rescored = [
        (event, "You changed its score after the promotion.")
        for event in case.effective(Action.SCORE, Action.DOWNGRADE)
        if promotion and event.pk > promotion.pk and event.after.keys() & _SCORE_FIELDS
    ]
    edit = (case.latest(Action.EDIT_ADVISORY), "You were the last to edit its advisory.")
    return {
        event.by_id: why for event, why in (*rescored, edit, (promotion, "You promoted it.")) if event and event.by_id
    }
