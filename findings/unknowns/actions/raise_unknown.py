import uuid
from collections.abc import Sequence

from django.db import transaction

from findings.access import ProjectAccess, access_finding
from findings.errors import NotFound, Refused
from findings.evidence.case import FindingCase
from findings.ledger.changed_work import told_at_the_end
from findings.models import Unknown
from findings.models.unknowns import UnknownEvent
from findings.unknowns.actions.change_type import consumer_fields
from findings.unknowns.locked_unknown import LockedUnknown
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import MemberRole, UnknownAction
from verifier import limits
from verifier.text import one_line, shorten
from verifier.vocabulary import Severity, UnknownType

MAX_HINTS = 50


@transaction.atomic
@told_at_the_end()
def raise_unknown(
    access: ProjectAccess,
    *,
    kind: UnknownType,
    assertion: str,
    finding_id: int | None = None,
    severity: Severity | None = None,
    path: str = "",
    component: str = "",
    hints: Sequence[str] = (),
    system: str = "",
    owner: str = "",
) -> UnknownEvent:
    """On a finding it leaves the finding's state alone; `ask` also makes it wait."""
    access.require(MemberRole.REVIEWER)
    case = FindingCase(access_finding(access.user, finding_id, lock=True)[1]) if finding_id else None
    if case and case.project != access.project:
        raise NotFound
    project_id = access.project.pk
    stated = {
        "severity": severity,
        "path": _short(path, limits.PATH_CHARACTERS, project_id),
        "component": _short(component, limits.NAME_CHARACTERS, project_id),
        "hints": hint_list(hints, project_id),
    }
    locked = new_unknown(access, case, kind, assertion, **consumer_fields(kind, system, owner, project_id), **stated)
    return locked.add_to_finding_timeline(locked.record(UnknownAction.RAISE, f"raised {locked.name}", assertion))


def new_unknown(
    access: ProjectAccess, case: FindingCase | None, kind: UnknownType, assertion: str, **stated: object
) -> LockedUnknown:
    """What the person left empty comes from the finding."""
    fields: dict[str, object] = {"consumer": kind.consumer}
    if case:
        finding, verification = case.finding, case.verification
        fields |= {"finding": finding, "path": finding.path, "component": finding.component}
        fields["severity"] = finding.severity
        if verification and kind is UnknownType.NEEDS_RUNTIME_TEST:
            fields["missing_preconditions"] = verification.missing_preconditions
    unknown = Unknown.objects.create(
        project=access.project,
        key=uuid.uuid4().hex,
        raised_by=access.user,
        type=kind,
        assertion=clean_user_text(
            require_text(assertion, "Say what is unknown, as a statement that can turn out true or false."),
            access.project.pk,
        ),
        **(fields | {name: value for name, value in stated.items() if value}),
    )
    locked = LockedUnknown(access, unknown)
    locked.case = case
    return locked


def hint_list(hints: Sequence[str], project_id: int) -> list[str]:
    if len(hints) > MAX_HINTS:
        raise Refused(f"An unknown may ask for {MAX_HINTS} files.")
    return [_short(hint, limits.PATH_CHARACTERS, project_id) for hint in dict.fromkeys(hints)]


def _short(text: str, limit: int, project_id: int) -> str:
    if len(text) > limit:
        raise Refused(f"“{shorten(one_line(clean_user_text(text, project_id)), 40)}” is over {limit} characters long.")
    return one_line(clean_user_text(text, project_id))
