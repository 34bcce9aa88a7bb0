from django.contrib.auth.models import User

from findings.ledger.append import append_unknown_events
from findings.models import Project
from findings.models.unknowns import UnknownEvent
from findings.vocabulary import UnknownAction, UnknownState
from verifier.text import count


def release_unknowns(project: Project, person: User) -> str:
    """Unassigns the open ones. They keep their due dates."""
    assigned = project.unknowns.filter(assignee=person, state=UnknownState.OPEN)
    if not (unknowns := list(assigned.select_for_update(no_key=True).order_by("id"))):
        return ""
    project.unknowns.filter(pk__in=[each.pk for each in unknowns]).update(assignee=None)
    append_unknown_events(
        UnknownEvent(
            unknown=each,
            step=UnknownAction.ASSIGN,
            by=person,
            summary=f"can no longer work on {each.name}, so it is unassigned",
            assertion=each.assertion,
        )
        for each in unknowns
    )
    return count(len(unknowns), "unknown or test", "unknowns or tests")
