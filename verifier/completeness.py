"""Whether a finding stands alone: it borrows nothing from its neighbours."""

from collections.abc import Iterable

from verifier.exhibit_placement import PlacedExhibit
from verifier.vocabulary import Role


def missing_exhibits(exhibits: Iterable[PlacedExhibit], root: str = "") -> list[str]:
    """What the finding would have to cite. A refused exhibit does not count. Empty if it stands alone."""
    held = [exhibit for exhibit in exhibits if not exhibit.status.refused]
    roles = {exhibit.role for exhibit in held}
    missing = []
    if not roles & {Role.ENTRYPOINT, Role.REGISTRATION}:
        missing.append("an entrypoint or registration")
    if Role.SINK not in roles:
        missing.append("a sink")
    if root and all(exhibit.path != root for exhibit in held):
        missing.append(f"a place in {root}, the file under review")
    return missing
