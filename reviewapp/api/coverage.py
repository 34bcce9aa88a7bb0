"""Coverage of a project's main branch, one folder at a time."""

from ninja import Field, Query, Router, Schema

from findings.coverage import FileState
from findings.coverage import coverage as coverage_of
from findings.coverage.values import Statement
from reviewapp.api.auth import READ, ApiRequest
from reviewapp.api.paging import parse_cursor

router = Router()


class Figures(Schema):
    files: int
    reached: int
    percent: int | None = Field(description="Null with no pinned source, or where no run states what it examined.")
    depth: float | None = Field(description="Separate questions for each file reached.")
    states: dict[FileState, int]


class Entry(Schema):
    name: str = Field(description="A folder's ends in a slash.")
    figures: Figures
    detail: str


class Unexamined(Schema):
    path: str
    state: FileState
    detail: str


class Series(Schema):
    tool: str
    scope: str
    run: int
    status: str
    statement: Statement


class Coverage(Schema):
    source: str
    revision: str
    stated: bool
    series: list[Series]
    folder: str
    figures: Figures
    gaps: list[Unexamined] = Field(description="The most important under this folder.")
    gap_count: int
    items: list[Entry]
    next_cursor: str | None


class Part(Schema):
    folder: str = ""
    tool: str = ""
    scope: str | None = None
    cursor: str = Field("", description="`next_cursor` of the page before.")


@router.get("/projects/{slug}/coverage", auth=READ, response=Coverage)
def coverage(request: ApiRequest, slug: str, part: Query[Part]) -> Coverage:
    """What the main branch's runs examined, one folder at a time. Coverage is not recall."""
    number = parse_cursor(part.cursor) or 1
    found = coverage_of(request.auth.project, part.folder, tool=part.tool, scope=part.scope, page=number)
    overview, folder = found.overview, found.folder
    listed = Coverage(
        source=overview.source,
        revision=overview.revision,
        stated=overview.stated,
        series=[Series.from_orm(each) for each in overview.series],
        folder=folder.path,
        figures=Figures.from_orm(folder.figures),
        gaps=[Unexamined.from_orm(each) for each in folder.gaps],
        gap_count=folder.gap_count,
        items=[Entry.from_orm(each) for each in folder.entries],
        next_cursor=str(number + 1) if number < folder.pages else None,
    )
    for figures in () if overview.source else (listed.figures, *(each.figures for each in listed.items)):
        figures.percent = None
    return listed
