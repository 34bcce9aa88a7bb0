"""Who reported a flaw in writing. A merged finding keeps them all."""

from typing import NamedTuple

from findings.evidence.case import FindingCase
from findings.models import Finding
from verifier.report import WRITTEN_FORMAT


class Reporter(NamedTuple):
    finding: int
    name: str  # Empty if the report gives none.


def reporters_of(case: FindingCase) -> list[Reporter]:
    """In order of arrival."""
    ids = [each.pk for each in case.group if each.tool == WRITTEN_FORMAT]
    rows = Finding.objects.filter(pk__in=ids).order_by("id")
    return [
        Reporter(pk, name or "")
        for pk, name in rows.values_list("id", "track__anchoring__discovery__details__reporter")
    ]


def names_to_credit(case: FindingCase) -> list[str]:
    """Each once. A bare mail address is no name to print."""
    return list(
        dict.fromkeys(str(each.name) for each in reporters_of(case) if each.name and "@" not in str(each.name)[1:])
    )
