from django.db.models import Func, Q, QuerySet
from ninja import Field, Query, Router, Schema
from pydantic import BaseModel

from findings import models
from findings.evidence.embargoes import embargoed_findings
from findings.importing.branches import side_branch
from findings.models.findings import severity_in
from findings.publishing.exports.entries import finding_entries, with_entry_relations
from findings.publishing.exports.finding_records import finding_json
from findings.vocabulary import REPORTED, FindingState, RunChange
from reviewapp.api.auth import READ, ApiRequest
from reviewapp.api.embargoes import EmbargoPage, EmbargoPageContent, EmbargoPaging, paginate_unembargoed
from reviewapp.api.paging import get_or_not_found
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
    state: FindingState
    presence: Presence
    version: int
    exhibits: list[Exhibit]


class Filters(Schema):
    state: FindingState | None = None
    presence: Presence | None = None
    verdict: Verdict | None = None
    tool: str | None = None
    scope: str | None = None
    rule: str | None = None
    branch: str | None = Field(None, description="Empty for the main branch.")


@router.get("/projects/{slug}/findings", auth=READ, response=EmbargoPage[Finding])
def findings(
    request: ApiRequest,
    slug: str,
    paging: Query[EmbargoPaging],
    filters: Query[Filters],
    severity: Severity | None = None,
    run: int | None = None,
    change: RunChange | None = None,
) -> EmbargoPageContent[Finding]:
    """Oldest first, muted ones too. `run` keeps those that it reported, or with `change` those of that list."""
    project = request.auth.project
    filters.branch = filters.branch and side_branch(project, filters.branch)
    rows = project.findings.filter(**filters.model_dump(exclude_none=True))
    if severity:
        rows = rows.filter(severity_in(severity))
    if run is not None:
        rows = _filter_by_run(rows, get_or_not_found(project.runs.only("id", "project"), pk=run), change)
    elif change:
        raise BadInput("change needs run.")
    held = Q(pk__in=embargoed_findings())
    return paginate_unembargoed(with_entry_relations(rows), held, paging, lambda found: _serialise(project, found))


@router.get("/projects/{slug}/findings/{int:id}", auth=READ, response=Finding)
def finding(request: ApiRequest, slug: str, id: int) -> Finding:
    project = request.auth.project
    return _serialise(project, [get_or_not_found(with_entry_relations(project.findings.all()), pk=id)])[0]


def _serialise(project: models.Project, findings: list[models.Finding]) -> list[Finding]:
    return [Finding.model_validate(finding_json(entry)) for entry in finding_entries(project, findings)]


def _filter_by_run(
    rows: QuerySet[models.Finding], run: models.Run, change: RunChange | None
) -> QuerySet[models.Finding]:
    lists = run.sightings.filter(change__in=[change] if change else REPORTED)
    return rows.filter(id__in=lists.values(listed=Func("findings", function="unnest")))
