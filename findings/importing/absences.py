"""Writes `Absence`: which findings are gone or unreported on which branch."""

from collections.abc import Collection
from typing import NamedTuple

from findings.db.bulk import as_json, copy_rows, run_sql
from findings.models import Absence

_DELETE = """
    DELETE FROM findings_absence USING jsonb_array_elements(%s::jsonb) AS place
    WHERE finding_id = (place->>0)::int8 AND branch = place->>1
"""


class AbsenceValues(NamedTuple):
    presence: str
    reason: str
    run_id: int
    last_seen_id: int


AbsenceChanges = dict[tuple[int, str], AbsenceValues | None]  # By finding id and branch. None: it is not absent.


def stored_absences(finding_ids: Collection[int]) -> dict[int, dict[str, AbsenceValues]]:
    """By finding id, then branch."""
    stored: dict[int, dict[str, AbsenceValues]] = {each: {} for each in finding_ids}
    rows = Absence.objects.filter(finding__in=finding_ids).values_list("finding", "branch", *AbsenceValues._fields)
    for finding_id, branch, *values in rows:
        stored[finding_id][branch] = AbsenceValues(*values)
    return stored


def absence_changes(finding_id: int, old: dict[str, AbsenceValues], new: dict[str, AbsenceValues]) -> AbsenceChanges:
    """`old` and `new` are by branch."""
    return {(finding_id, branch): new.get(branch) for branch in old | new if old.get(branch) != new.get(branch)}


def write_absences(changes: AbsenceChanges) -> None:
    """The caller holds the project's import lock."""
    if changes:
        run_sql(_DELETE, as_json(list(changes)))
    if rows := [(*place, *values) for place, values in changes.items() if values]:
        copy_rows(Absence, f"finding_id branch {' '.join(AbsenceValues._fields)}", rows)
