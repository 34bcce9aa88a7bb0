from django.contrib.auth.models import User

from findings.access import assignee_named
from findings.models import Event
from findings.models.events import FindingFields
from findings.triage.locked_finding import deciding
from findings.vocabulary import Action


def assign(finding_id: int, *, by: User, assignee: str, reason: str = "") -> Event:
    """`assignee` is a user name; empty for nobody."""
    with deciding(finding_id, Action.ASSIGN, by=by) as case:
        if not assignee:
            return case.record("left it unassigned", reason, sets=FindingFields(assignee_id=None))
        person = assignee_named(case.project, assignee, by=by)
        return case.record(f"assigned it to {person.username}", reason, sets=FindingFields(assignee_id=person.pk))
