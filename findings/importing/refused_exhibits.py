"""The exhibits of a run that anchoring refused."""

from typing import NamedTuple

from django.db.models import F, Func

from findings.evidence.exhibits import StoredExhibit, exhibits_from_json
from findings.models import Anchoring, Run
from findings.vocabulary import REPORTED
from verifier.vocabulary import Grade, Status

MAX_LISTED = 50


class RefusedExhibit(NamedTuple):
    finding: int
    title: str
    exhibit: StoredExhibit


def refused_count(run: Run) -> int:
    return sum(number for status, number in run.statuses.items() if Status(status).refused)


def refused_exhibits(run: Run) -> list[RefusedExhibit]:
    if not refused_count(run):
        return []
    reported = run.sightings.filter(change__in=REPORTED)
    ids = reported.annotate(anchoring=Func(F("anchorings"), function="unnest")).values("anchoring")
    rows = Anchoring.objects.filter(id__in=ids, grade=Grade.REFUSED).order_by("id")[:MAX_LISTED]
    return [
        RefusedExhibit(finding, title, exhibit)
        for finding, title, exhibits in rows.values_list("finding", "discovery__title", "exhibits")
        for exhibit in exhibits_from_json(exhibits)
        if exhibit.status.refused
    ][:MAX_LISTED]
