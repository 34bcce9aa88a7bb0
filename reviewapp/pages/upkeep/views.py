"""The pages on which an owner purges leaked text or the whole project, and unmasks what is no secret."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import access_project
from findings.errors import Refused
from findings.evidence import purge_selection
from findings.upkeep.actions.purge_project import purge_project
from findings.upkeep.actions.purge_text import purge_text
from findings.upkeep.actions.unmask_value import unmask_value
from findings.upkeep.purging.leak_search import leak_locations
from findings.vocabulary import MemberRole
from reviewapp.backups.automatic import backups_holding
from reviewapp.http import SignedInRequest, whole_number


@transaction.non_atomic_requests  # It holds the import lock until after its commit.
def purge_text_page(request: SignedInRequest, slug: str, digest: str = "") -> HttpResponse:
    """Three steps: pick the text, see where it occurs, and purge it. An excerpt's `digest` gives suggestions."""
    access = access_project(request.user, slug, MemberRole.OWNER)
    excerpt = purge_selection.excerpt_of(access.project, digest) if digest else None
    suggested = purge_selection.suggested_pieces(excerpt) if excerpt else []
    text, reason = request.POST.get("text", "\n".join(suggested)), request.POST.get("reason", "")
    page: dict[str, object] = {"access": access, "finding_id": whole_number(request.GET.get("finding"))}
    form = page | {"excerpt": excerpt, "text": text, "reason": reason}
    try:
        if request.POST.get("step") == "purge":
            left = purge_text(access, text=text, reason=reason)
            page["publications"] = sum(place.number for place in left if place.masked_when_shown)
            page["left"] = [place for place in left if not place.masked_when_shown]
            page["backups"] = backups_holding(access.project)
            return render(request, "upkeep/text_purged.html", page)
        if request.POST.get("step") == "look":
            chosen = purge_selection.with_masked_forms(access.project, purge_selection.validate_pieces(text))
            form |= {"pieces": chosen, "places": leak_locations(access.project, chosen)}
    except Refused as refusal:
        return render(request, "upkeep/purge_text.html", form | {"refusal": str(refusal)}, status=400)
    return render(request, "upkeep/purge_text.html", form)


@transaction.non_atomic_requests  # It holds the import lock until after its commit.
def unmask_page(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.OWNER)
    posted = {name: request.POST.get(name, "") for name in ("value", "reason")}
    context: dict[str, object] = {"access": access, "posted": posted}
    if request.method == "POST":
        try:
            context["unmasked"] = unmask_value(access, **posted)
        except Refused as refusal:
            return render(request, "upkeep/unmask.html", context | {"refusal": str(refusal)}, status=400)
    return render(request, "upkeep/unmask.html", context)


@transaction.non_atomic_requests  # It builds indexes concurrently.
def purge_project_page(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.OWNER)
    posted, refusal = {name: request.POST.get(name, "") for name in ("slug", "reason")}, ""
    if request.method == "POST":
        try:
            purge_project(access, **posted)
            messages.success(request, f"The project {slug} is purged.")
            if backups := backups_holding(access.project):
                messages.warning(request, f"These automatic backups still hold it: {'; '.join(map(str, backups))}.")
            return redirect("home")
        except Refused as error:
            refusal = str(error)
    context = {"access": access, "posted": posted, "refusal": refusal, "backups": backups_holding(access.project)}
    return render(request, "upkeep/purge_project.html", context, status=400 if refusal else 200)


urlpatterns = [
    path("p/<slug:slug>/settings/purge/", purge_project_page, name="purge-project"),
    path("p/<slug:slug>/settings/purge/text/", purge_text_page, name="purge-text"),
    path("p/<slug:slug>/settings/purge/<slug:digest>/", purge_text_page, name="purge-excerpt"),
    path("p/<slug:slug>/settings/unmask/", unmask_page, name="unmask"),
]
