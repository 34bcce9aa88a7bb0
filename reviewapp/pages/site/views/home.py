from typing import Any

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from findings.access import accessible
from findings.queue import my_work
from findings.queue.filters import Filter, matching
from findings.queue.rows import capped_counts, rows_of
from findings.unknowns.listing import waiting_for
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
        ("Waiting for your approval", "approve", my_work.approvals(accesses)),
        ("Disputes", "finding", my_work.disputes(accesses)),
        ("Assigned to you", "finding", my_work.assigned(accesses)),
    ):
        if rows := rows_of(findings, _LISTED + 1):
            listed = [(row, names[row.project_id]) for row in rows[:_LISTED]]
            lists.append({"title": title, "route": route, "rows": listed, "capped": len(rows) > _LISTED})
    projects = [(access, [next(counts) for _ in _COUNTED]) for access in accesses]
    unknowns = waiting_for(accesses, _LISTED + 1)
    context: dict[str, Any] = {"accesses": accesses, "projects": projects, "lists": lists}
    context["needs_password"] = not request.user.has_usable_password() and not _signs_on(request.user)
    return render(
        request, "site/home.html", context | {"unknowns": unknowns[:_LISTED], "more_unknowns": unknowns[_LISTED:]}
    )


def _signs_on(user: User) -> bool:
    from reviewapp.sign_in.oidc import is_connected  # Slow to load, and commands load this module.

    return is_connected(user)


urlpatterns = [path("", home, name="home")]
