"""Tells a person that their form held purged text, and masks it there, so that no page shows it again.

What is stored does not depend on this: `clean_user_text` masks it for every way in.
"""

from collections.abc import Callable, Mapping

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string

from findings.access import LARGEST_ID, accessible_projects
from findings.masking.purged_text import PurgedText
from findings.models.purges import Purge
from reviewapp.pages.site.typed_text import takes_project_text
from verifier.masking.redaction import MASK

NOTICE = f"What you typed held a known secret, or text that an owner has purged. That text was replaced with {MASK}."

View = Callable[..., HttpResponseBase]


class PurgedTextMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self._get_response(request)
        if getattr(request, "needs_purge_toast", False) and isinstance(response, HttpResponse):
            if "HX-Redirect" in response or response.status_code == 302:
                messages.warning(request, NOTICE)
            else:
                response.write(render_to_string("upkeep/masked_toast.html", {"notice": NOTICE}))
        return response

    def process_view(self, request: HttpRequest, view: View, args: object, route: Mapping[str, str | int]) -> None:
        if request.method != "POST" or not isinstance(request.user, User) or not takes_project_text(view):
            return
        masked = typed = dict(request.POST.lists())
        for project_id in _projects_with_purges(request.user, route):
            masked = PurgedText(project_id).removed_from(masked)
        if masked == typed:
            return
        posted = request.POST.copy()
        for name, values in masked.items():
            posted.setlist(name, values)
        request.POST = posted  # type: ignore[assignment]
        if request.headers.get("HX-Request"):  # A part of a page shows no messages.
            vars(request)["needs_purge_toast"] = True
        else:
            messages.warning(request, NOTICE)


def _projects_with_purges(user: User, route: Mapping[str, str | int]) -> set[int]:
    """The route's project; for a route across projects, each of the person's. An outsider must learn nothing."""
    purges = Purge.objects.all()
    if "slug" in route:
        purges = purges.filter(project__slug=route["slug"])
    elif "finding_id" in route:
        purges = purges.filter(project__findings=min(int(route["finding_id"]), LARGEST_ID))
    project_ids = set(purges.values_list("project", flat=True))
    return project_ids and project_ids & {access.project.pk for access in accessible_projects(user)}
