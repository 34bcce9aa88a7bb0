from django.contrib.auth.models import User

from findings.access import ProjectAccess
from findings.errors import Forbidden, Refused
from findings.models.unknowns import Unknown, UnknownEvent
from findings.unknowns.locked_unknown import UnknownFields, locked_unknown
from findings.user_text import clean_user_text
from findings.vocabulary import MemberRole, UnknownAction
from verifier import limits
from verifier.text import one_line
from verifier.vocabulary import UnknownType


def may_retype(access: ProjectAccess, unknown: Unknown) -> bool:
    """A finding's test holds its publication back, so retyping it takes someone who could waive it."""
    return access.can_approve if unknown.is_test and unknown.finding_id else access.can_review


def retype_unknown(
    unknown_id: int, *, by: User, seen: str, kind: UnknownType, system: str = "", owner: str = "", reason: str = ""
) -> UnknownEvent:
    """Another type is answered by other people, so the unknown loses its assignee and due date."""
    with locked_unknown(unknown_id, by=by, needed=MemberRole.REVIEWER, seen=seen, overwrites=True) as locked:
        locked.require_open()
        unknown, consumer = locked.unknown, consumer_fields(kind, system, owner, locked.access.project.pk)
        if unknown.fix_version:
            raise Refused(f"Test {unknown.pk} is the retest of a fix, so it stays a runtime test.")
        if locked.probe_sets or unknown.tested_at:
            raise Refused(f"Test {unknown.pk} has probes or results, so it stays a runtime test.")
        if not may_retype(locked.access, unknown):
            raise Forbidden(f"Only an approver can retype {locked.name}, since its finding needs a result or a waiver.")
        if (kind, consumer["system"], consumer["consumer"]) == (unknown.type, unknown.system, unknown.consumer):
            raise Refused(f"{locked.name.capitalize()} is of that type already.")
        where = f": {consumer['system']}, owned by {consumer['consumer']}" if consumer["system"] else ""
        summary = f"retyped {locked.name} as “{kind.label.lower()}”{where}"
        fields = UnknownFields(type=kind, system=consumer["system"], consumer=consumer["consumer"])
        if kind != unknown.type:
            fields |= {"assignee": None, "due": None}
        return locked.add_to_finding_timeline(locked.record(UnknownAction.RETYPE, summary, reason, **fields))


def consumer_fields(kind: UnknownType, system: str, owner: str, project_id: int) -> dict[str, str]:
    """An unknown's `system` and `consumer`."""
    if kind is not UnknownType.OUTSIDE_BOUNDARY:
        return {"system": "", "consumer": kind.consumer}
    names = {
        name: one_line(clean_user_text(text, project_id)) for name, text in (("system", system), ("consumer", owner))
    }
    if not all(names.values()):
        raise Refused("Outside the boundary, name the other system and its owner.")
    if max(map(len, names.values())) > limits.NAME_CHARACTERS:
        raise Refused(f"The name of a system or an owner may have {limits.NAME_CHARACTERS} characters.")
    return names
