from django.contrib.auth.models import User

from findings.models import Event
from findings.models.events import FindingFields
from findings.triage import merges
from findings.triage.locked_finding import deciding
from findings.vocabulary import Action


def merge(finding_id: int, *, by: User, version: int, other: int, reason: str = "") -> Event:
    """Merges the finding into `other`. It keeps its own state and history, and runs go on tracking it."""
    with deciding(finding_id, Action.MERGE, by=by, version=version) as case:
        head = merges.lock_other_finding(case.finding, other)
        event = case.record(
            f"merged it into #{head.pk} of {head.tool}", reason, sets=FindingFields(merged_into_id=head.pk)
        )
        merges.after_merge(head, event)
        return event
