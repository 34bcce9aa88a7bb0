"""Checks that a finding cites its own entry point and sink, so it can be read without other findings."""

from collections.abc import Iterable

from verifier.exhibit_placement import PlacedExhibit
from verifier.vocabulary import Role


def missing_exhibits(exhibits: Iterable[PlacedExhibit], root: str = "") -> list[str]:
    """Describes each exhibit that the finding still needs. A refused exhibit does not count."""
    usable = [exhibit for exhibit in exhibits if not exhibit.status.refused]
    roles = {exhibit.role for exhibit in usable}
    missing = []
    if not roles & {Role.ENTRYPOINT, Role.REGISTRATION}:
        missing.append("an entrypoint or registration")
    if Role.SINK not in roles:
        missing.append("a sink")
    if root and all(exhibit.path != root for exhibit in usable):
        missing.append(f"a place in {root}, the file under review")
    return missing
