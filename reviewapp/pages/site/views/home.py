from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from findings.access import accessible_projects, can_create_projects
from findings.inbox.listing import inbox_of
from findings.queue.filters import QueueFilter, matching
from findings.queue.rows import capped_counts
from findings.vocabulary import FindingState
from reviewapp.http import SignedInRequest

_MAX_LISTED = 8
_COUNTED_STATES = (FindingState.OPEN, FindingState.PROMOTED, FindingState.PUBLISHED)


def home(request: SignedInRequest) -> HttpResponse:
    accesses = accessible_projects(request.user)
    ids = [access.project.pk for access in accesses]
    counts = iter(capped_counts([matching([pk], QueueFilter(state=state)) for pk in ids for state in _COUNTED_STATES]))
    projects = [(access, [next(counts) for _ in _COUNTED_STATES]) for access in accesses]
    context = {
        "accesses": accesses,
        "projects": projects,
        "can_create": can_create_projects(request.user),
        "turn_pages": inbox_of(request.user, _MAX_LISTED),
        "needs_password": not request.user.has_usable_password() and not _uses_single_sign_on(request.user),
    }
    return render(request, "site/home.html", context)


def _uses_single_sign_on(user: User) -> bool:
    from reviewapp.sign_in.oidc import is_connected  # Slow to load, and commands load this module.

    return is_connected(user)


urlpatterns = [path("", home, name="home")]
