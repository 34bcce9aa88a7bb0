from django.contrib.auth.models import User

from findings.access import members
from findings.actions.deciding import deciding
from findings.errors import Refused
from findings.models import Event
from findings.vocabulary import Action, MemberRole


def assign(finding_id: int, *, by: User, assignee: str, reason: str = "") -> Event:
    """`assignee` is a user name; empty for nobody."""
    with deciding(finding_id, Action.ASSIGN, by=by) as case:
        if not assignee:
            return case.record("left it unassigned", reason, assignee_id=None)
        person = (
            by
            if assignee == by.username
            else members(case.project, MemberRole.TESTER).filter(username=assignee).first()
        )
        if person is None:
            raise Refused(f"{assignee} is not a tester, reviewer, approver or owner of this project.")
        return case.record(f"assigned it to {person.username}", reason, assignee_id=person.pk)
