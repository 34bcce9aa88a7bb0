from django.contrib.auth.models import User

from findings.actions.unknowns.working import working
from findings.errors import Refused
from findings.models.unknowns import UnknownEvent
from findings.runtime.vocabulary import Step
from findings.vocabulary import MemberRole, UnknownState


def reopen_unknown(unknown_id: int, *, by: User, reason: str = "") -> UnknownEvent:
    """Earlier answers and results stay on the record."""
    with working(unknown_id, by=by, needed=MemberRole.REVIEWER) as work:
        if work.unknown.is_open:
            raise Refused(f"{work.name.capitalize()} is open already.")
        return work.tell_finding(
            work.record(Step.REOPEN, f"reopened {work.name}", reason, state=UnknownState.OPEN, answer="", due=None)
        )
