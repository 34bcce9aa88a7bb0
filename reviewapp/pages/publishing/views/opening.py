"""The page on which an owner sees what would become public, and opens or closes the public pages."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import ProjectAccess, access_project
from findings.errors import Refused
from findings.publishing.actions.open_to_public import close_to_public, open_to_public, opening_digest
from findings.publishing.publication_queries import unembargoed
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, http_status
from reviewapp.pages.publishing.presenters.listing import publication_rows


def opening(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.OWNER)
    if request.method != "POST":
        return redirect("settings", slug) if access.project.is_public else _preview(request, access)
    if not request.POST.get("public"):
        close_to_public(access)
        messages.success(request, "The advisory page is closed.")
        return redirect("settings", slug)
    try:
        open_to_public(access, seen=request.POST.get("seen", ""))
    except Refused as refusal:
        return _preview(request, access, str(refusal), http_status(refusal))
    messages.success(request, "The advisory page is open to the public.")
    return redirect("settings", slug)


def _preview(request: SignedInRequest, access: ProjectAccess, refusal: str = "", status: int = 200) -> HttpResponse:
    project = access.project
    seen = opening_digest(project)  # First, so that it never covers more than the lists show.
    at_once = set(unembargoed(project).values_list("number", flat=True))
    rows = publication_rows(project, project.publications.order_by("-number"))
    context = {
        "access": access,
        "seen": seen,
        "refusal": refusal,
        "at_once": [row for row in rows if row.number in at_once],
        "later": [row for row in rows if row.number not in at_once],
    }
    return render(request, "publishing/opening.html", context, status=status)


urlpatterns = [path("p/<slug:slug>/settings/public/", opening, name="open-to-public")]
