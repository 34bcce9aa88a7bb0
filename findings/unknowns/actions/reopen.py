from django.contrib.auth.models import User

from findings.errors import Refused
from findings.models.unknowns import UnknownEvent
from findings.unknowns.locked_unknown import locked_unknown
from findings.vocabulary import MemberRole, UnknownAction, UnknownState


def reopen_unknown(unknown_id: int, *, by: User, seen: str, reason: str = "") -> UnknownEvent:
    """Earlier answers and results stay on the record."""
    with locked_unknown(unknown_id, by=by, needed=MemberRole.REVIEWER, seen=seen, overwrites=True) as locked:
        if locked.unknown.is_open:
            raise Refused(f"{locked.name.capitalize()} is open already.")
        return locked.add_to_finding_timeline(
            locked.record(
                UnknownAction.REOPEN, f"reopened {locked.name}", reason, state=UnknownState.OPEN, answer="", due=None
            )
        )
