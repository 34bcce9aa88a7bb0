from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from findings.access import access_project
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest
from reviewapp.pages.source.presenters.source_page import run_with_source
from reviewapp.pages.source.tray import Tray
from reviewapp.pages.unknowns.forms.manual_finding import read_picks
from verifier.errors import BadInput


@require_POST
def change_tray(request: SignedInRequest, slug: str) -> HttpResponse:
    """Adds lines, gives them another role or removes them, and goes back to the page that the form was on."""
    access = access_project(request.user, slug, MemberRole.REVIEWER)
    tray, home, back = Tray(request, access.project), reverse("source", args=[slug]), request.POST.get("location", "")
    try:
        picks = read_picks(request.POST)
        if "remove" in request.POST:
            tray.remove(picks)
        else:
            for pick in picks:
                tray.add(run_with_source(access, request.POST.get("run")), pick)
    except BadInput as refusal:
        messages.error(request, str(refusal))
    return redirect(back if back.startswith(home) else home)


urlpatterns = [path("p/<slug:slug>/source/tray/", change_tray, name="source-tray")]
