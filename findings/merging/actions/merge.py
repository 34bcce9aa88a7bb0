from django.contrib.auth.models import User

from findings.errors import ChangedMeanwhile
from findings.ledger.event_data import MergeData
from findings.merging import rules
from findings.merging.plan import MergePlan
from findings.models import Event
from findings.models.events import FindingFields
from findings.triage.locked_finding import deciding
from findings.vocabulary import Action


class UnseenConflicts(ChangedMeanwhile):
    def __init__(self, other: int) -> None:
        self.other = other
        super().__init__("These findings conflict, so nothing was merged yet. Read what the merge would do.")


def merge(finding_id: int, *, by: User, version: int, other: int, reason: str = "", seen: str = "") -> Event:
    """Merges the finding into `other`. It keeps its own state and history, and runs go on tracking it.

    `seen` is the digest of the `MergePlan` that the person read. Where the two conflict, it must be given.
    """
    with deciding(finding_id, Action.MERGE, by=by, version=version) as case:
        head = rules.lock_other_finding(case.finding, other, by)
        plan = MergePlan(case, head)
        if plan.conflicts and seen != plan.digest:
            raise UnseenConflicts(other)
        if seen and seen != plan.digest:
            raise ChangedMeanwhile("What this merge would do has changed since you read it, so nothing was merged.")
        event = case.record(
            f"merged it into #{other} of {head.finding.tool}",
            reason,
            MergeData(carried=not plan.writes_nothing),
            sets=FindingFields(merged_into_id=other),
        )
        plan.carry_over(head.access)
        rules.after_merge(head, event)
        return event
