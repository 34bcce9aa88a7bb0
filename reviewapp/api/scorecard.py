"""The scorecard's figures. An answer key's rows are never served, because a model may hold the token."""

from typing import Any

from msgspec import to_builtins
from ninja import Query, Router, Schema, Status

from findings.scorecard.compute import compute_scorecard
from findings.scorecard.drilldown import drill_down
from findings.scorecard.snapshots import current_scorecard
from findings.scorecard.sql_queries import ScorecardScope
from reviewapp.api.auth import READ, ApiRequest
from reviewapp.api.paging import Paging, get_or_not_found, parse_cursor

router = Router()


class Counting(Schema):
    detail: str


class Behind(Schema):
    counted: int
    findings: int
    items: list[int]
    next_cursor: str | None


@router.get("/projects/{slug}/scorecard", auth=READ, response={200: dict[str, Any], 202: Counting})
def scorecard(request: ApiRequest, slug: str, run: int | None = None) -> dict[str, Any] | Status[Counting]:
    """The page's figures, of the project or of one run. Each count's `query` is one for `scorecard/findings`."""
    project = request.auth.project
    card = (
        current_scorecard(project).card
        if run is None
        else compute_scorecard(ScorecardScope(project.pk, (get_or_not_found(project.runs.all(), pk=run).pk,)))
    )
    return (
        to_builtins(card) if card else Status(202, Counting(detail="The first count is under way. Ask again shortly."))
    )


@router.get("/projects/{slug}/scorecard/findings", auth=READ, response=Behind)
def scorecard_findings(request: ApiRequest, slug: str, paging: Query[Paging]) -> Behind:
    """The ids of the findings behind a count. Pass its `query` as the query string."""
    query = {name: values for name, values in request.GET.lists() if name not in ("cursor", "limit")}
    found = drill_down(request.auth.project.pk, query, parse_cursor(paging.cursor), paging.limit)
    return Behind(
        counted=found.counted,
        findings=found.findings,
        items=[row.finding for row in found.page],
        next_cursor=str(found.next) if found.next else None,
    )
