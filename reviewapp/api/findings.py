from typing import Any

from django.db.models import Func, QuerySet
from ninja import Field, Query, Router, Schema
from pydantic import BaseModel

from findings import models
from findings.access import with_claim
from findings.importing.run_importer import side_branch
from findings.models.findings import rated
from findings.publishing.exports.finding_records import finding_json, records_of
from findings.vocabulary import REPORTED, Change, State
from reviewapp.api.auth import READ, Call
from reviewapp.api.paging import Page, Paging, one, page
from verifier.errors import BadInput
from verifier.vocabulary import Independence, Presence, Role, Severity, Status, Verdict

router = Router()


class Exhibit(BaseModel, extra="allow"):
    role: Role
    path: str
    status: Status
    start_line: int | None
    end_line: int | None
    text: str | None


class Finding(BaseModel, extra="allow"):
    """As in the JSON export, which has further fields."""

    id: int
    tool: str
    rule: str
    title: str
    severity: Severity
    recommended_severity: Severity | None
    verdict: Verdict | None
    independence: Independence | None
    suppressed: bool
    state: State
    presence: Presence
    version: int
    exhibits: list[Exhibit]


class Filters(Schema):
    state: State | None = None
    presence: Presence | None = None
    verdict: Verdict | None = None
    tool: str | None = None
    scope: str | None = None
    rule: str | None = None
    branch: str | None = Field(None, description="Empty for the main branch.")


@router.get("/projects/{slug}/findings", auth=READ, response=Page[Finding])
def findings(
    request: Call,
    slug: str,
    paging: Query[Paging],
    filters: Query[Filters],
    severity: Severity | None = None,
    run: int | None = None,
    change: Change | None = None,
) -> Any:
    """Oldest first, with nothing hidden. `run` keeps those that it reported, or with `change` those of that list."""
    project = request.auth.project
    filters.branch = filters.branch and side_branch(project, filters.branch)
    rows = project.findings.filter(**filters.model_dump(exclude_none=True))
    if severity:
        rows = rows.filter(rated(severity))
    if run is not None:
        rows = _of_run(rows, one(project.runs.only("id", "project"), pk=run), change)
    elif change:
        raise BadInput("change needs run.")
    return page(with_claim(rows), paging, lambda found: map(finding_json, records_of(found)))


@router.get("/projects/{slug}/findings/{int:id}", auth=READ, response=Finding)
def finding(request: Call, slug: str, id: int) -> Any:
    return finding_json(next(records_of([one(with_claim(request.auth.project.findings.all()), pk=id)])))


def _of_run(rows: QuerySet[models.Finding], run: models.Run, change: Change | None) -> QuerySet[models.Finding]:
    lists = run.sightings.filter(change__in=[change] if change else REPORTED)
    return rows.filter(id__in=lists.values(listed=Func("findings", function="unnest")))
