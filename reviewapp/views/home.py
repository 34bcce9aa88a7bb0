from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from findings.access import accessible
from findings.queries import waiting
from findings.queries.queue import Filter, capped_counts, matching, rows_of
from findings.queries.unknowns import waiting_for
from findings.vocabulary import State
from reviewapp.http import Request

_LISTED = 15
_COUNTED = (State.OPEN, State.PROMOTED, State.PUBLISHED)


def home(request: Request) -> HttpResponse:
    accesses = accessible(request.user)
    names = {access.project.pk: access.project.name for access in accesses}
    counts = iter(capped_counts([matching([pk], Filter(state=state)) for pk in names for state in _COUNTED]))
    lists = []
    for title, route, findings in (
        ("Waiting for your approval", "approve", waiting.approvals(accesses)),
        ("Disputes", "finding", waiting.disputes(accesses)),
        ("Assigned to you", "finding", waiting.assigned(accesses)),
    ):
        if rows := rows_of(findings, _LISTED + 1):
            listed = [(row, names[row.project_id]) for row in rows[:_LISTED]]
            lists.append({"title": title, "route": route, "rows": listed, "capped": len(rows) > _LISTED})
    projects = [(access, [next(counts) for _ in _COUNTED]) for access in accesses]
    unknowns = waiting_for(accesses, _LISTED + 1)
    context = {"accesses": accesses, "projects": projects, "lists": lists}
    return render(request, "home.html", context | {"unknowns": unknowns[:_LISTED], "more_unknowns": unknowns[_LISTED:]})


urlpatterns = [path("", home, name="home")]
