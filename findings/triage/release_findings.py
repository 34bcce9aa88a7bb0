from django.contrib.auth.models import User

from findings.ledger.append import NewEvent, append_events
from findings.models import Project
from findings.models.events import FindingFields
from findings.vocabulary import Action
from verifier.text import count


def release_findings(project: Project, person: User) -> str:
    """Unassigns them in every state, since a decided one can be reopened."""
    assigned = project.findings.filter(assignee=person).select_for_update(no_key=True).order_by("id")
    if not (ids := list(assigned.values_list("pk", flat=True))):
        return ""
    project.findings.filter(pk__in=ids).update(assignee=None)
    summary = f"left it unassigned, as {person.username} can no longer work on it"
    before, after = FindingFields(assignee_id=person.pk), FindingFields(assignee_id=None)
    append_events(
        [NewEvent(finding_id=pk, action=Action.ASSIGN, summary=summary, before=before, after=after) for pk in ids]
    )
    return count(len(ids), "finding")
