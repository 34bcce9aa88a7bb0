from collections.abc import Callable, Collection

from findings.access import ProjectAccess
from findings.errors import NotFound, Refused
from findings.triage.actions.bulk import BULK_LIMIT
from findings.vocabulary import MemberRole


def for_each(access: ProjectAccess, unknown_ids: Collection[int], act: Callable[[int], object]) -> dict[int, str]:
    """Why each was refused, by id. A refusal stops only its own."""
    own = selected(access, unknown_ids)
    refused = {unknown_id: str(NotFound()) for unknown_id in unknown_ids if unknown_id not in own}
    for unknown_id in own:
        try:
            act(unknown_id)
        except Refused as refusal:
            refused[unknown_id] = str(refusal)
    return refused


def selected(access: ProjectAccess, unknown_ids: Collection[int]) -> list[int]:
    """Those of the ids that belong to this project."""
    access.require(MemberRole.REVIEWER)
    if not unknown_ids:
        raise Refused("Select at least one.")
    if len(unknown_ids) > BULK_LIMIT:
        raise Refused(f"At most {BULK_LIMIT:,} can be changed at once.")
    return list(access.project.unknowns.filter(pk__in=unknown_ids).order_by("id").values_list("id", flat=True))
