from typing import NamedTuple

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from findings.access import accessible_projects, can_create_projects
from findings.publishing.second_person import awaiting_approval
from findings.queue import my_work
from findings.queue.filters import QueueFilter, matching
from findings.queue.rows import QueueRow, capped_counts, rows_of
from findings.unknowns.listing import waiting_for
from findings.vocabulary import FindingState
from reviewapp.http import SignedInRequest

_MAX_LISTED = 15
_COUNTED_STATES = (FindingState.OPEN, FindingState.PROMOTED, FindingState.PUBLISHED)


class WorkList(NamedTuple):
    title: str
    route: str  # The name of the route that each row links to.
    rows: list[tuple[QueueRow, str]]  # Each with its project's name.
    capped: bool


def home(request: SignedInRequest) -> HttpResponse:
    accesses = accessible_projects(request.user)
    names = {access.project.pk: access.project.name for access in accesses}
    counts = iter(
        capped_counts([matching([pk], QueueFilter(state=state)) for pk in names for state in _COUNTED_STATES])
    )
    lists = []
    for title, route, findings in (
        ("Waiting for your approval", "approve", awaiting_approval(accesses)),
        ("Disputes", "finding", my_work.disputes(accesses)),
        ("Assigned to you", "finding", my_work.assigned(accesses)),
    ):
        if rows := rows_of(findings, _MAX_LISTED + 1):
            listed = [(row, names[row.project_id]) for row in rows[:_MAX_LISTED]]
            lists.append(WorkList(title, route, listed, len(rows) > _MAX_LISTED))
    projects = [(access, [next(counts) for _ in _COUNTED_STATES]) for access in accesses]
    unknowns = waiting_for(accesses, _MAX_LISTED + 1)
    context = {
        "accesses": accesses,
        "projects": projects,
        "can_create": can_create_projects(request.user),
        "lists": lists,
        "needs_password": not request.user.has_usable_password() and not _uses_single_sign_on(request.user),
        "unknowns": unknowns[:_MAX_LISTED],
        "more_unknowns": unknowns[_MAX_LISTED:],
    }
    return render(request, "site/home.html", context)


def _uses_single_sign_on(user: User) -> bool:
    from reviewapp.sign_in.oidc import is_connected  # Slow to load, and commands load this module.

    return is_connected(user)


urlpatterns = [path("", home, name="home")]
