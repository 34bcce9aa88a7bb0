from collections.abc import Mapping

from django.db import transaction

from findings.access import ProjectAccess
from findings.errors import NotFound, Refused
from findings.models import Event
from findings.publishing.actions.correct import correct
from findings.publishing.actions.retract import retract
from findings.vocabulary import CorrectionKind, MemberRole


@transaction.atomic
def correct_many(
    access: ProjectAccess, versions: Mapping[int, int], *, kind: CorrectionKind, reason: str
) -> list[Event]:
    """One text on all of these findings' publications, or on none. `versions` is by finding."""
    access.require(MemberRole.APPROVER)
    if not versions:
        raise Refused("Tick at least one publication.")
    if access.project.findings.filter(pk__in=versions).count() < len(versions):
        raise NotFound
    act = retract if kind is CorrectionKind.RETRACTION else correct
    # In order of id, as imports lock them.
    return [act(pk, by=access.user, version=versions[pk], reason=reason) for pk in sorted(versions)]
