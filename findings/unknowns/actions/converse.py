"""What people say to each other about an unknown or a test. None of it is a result."""

from typing import Unpack

from django.contrib.auth.models import User

from findings.errors import Forbidden
from findings.ledger.event_data import CommentData
from findings.models.unknowns import UnknownEvent
from findings.triage.mentions import mentions_in
from findings.unknowns.locked_unknown import LockedUnknown, UnknownFields, locked_unknown
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import MemberRole, UnknownAction


def comment_on_unknown(unknown_id: int, *, by: User, seen: str, reason: str) -> UnknownEvent:
    """A reviewer's comment answers the assignee's question, and so makes it their turn again."""
    with locked_unknown(unknown_id, by=by, needed=MemberRole.TESTER, seen=seen) as locked:
        return _say(locked, UnknownAction.COMMENT, f"commented on {locked.name}", reason)


def ask_about_unknown(unknown_id: int, *, by: User, seen: str, reason: str) -> UnknownEvent:
    with locked_unknown(unknown_id, by=by, needed=MemberRole.TESTER, seen=seen) as locked:
        _require_assignee(locked)
        return _say(locked, UnknownAction.QUESTION, f"asked a question about {locked.name}", reason)


def report_blocked(unknown_id: int, *, by: User, seen: str, reason: str) -> UnknownEvent:
    """It stays open and theirs."""
    with locked_unknown(unknown_id, by=by, needed=MemberRole.TESTER, seen=seen) as locked:
        _require_assignee(locked)
        return _say(locked, UnknownAction.BLOCK, f"reported {locked.name} as blocked", reason)


def hand_back(unknown_id: int, *, by: User, seen: str, reason: str) -> UnknownEvent:
    """It keeps its due date and its probes."""
    with locked_unknown(unknown_id, by=by, needed=MemberRole.TESTER, seen=seen) as locked:
        _require_assignee(locked)
        return _say(locked, UnknownAction.HAND_BACK, f"handed {locked.name} back", reason, assignee=None)


def _require_assignee(locked: LockedUnknown) -> None:
    locked.require_open()
    if locked.unknown.assignee != locked.access.user:
        raise Forbidden(f"{locked.name.capitalize()} is not assigned to you. You can still comment on it.")


def _say(
    locked: LockedUnknown, step: UnknownAction, summary: str, reason: str, **fields: Unpack[UnknownFields]
) -> UnknownEvent:
    project = locked.access.project
    text = clean_user_text(require_text(reason, "Write what the others need to know."), project.pk)
    named = mentions_in(text, project)
    return locked.add_to_finding_timeline(
        locked.record(step, summary + named.remark, text, CommentData(named.ids, locked.access.can_review), **fields)
    )
