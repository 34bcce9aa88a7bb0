from itertools import accumulate
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from findings.access import access_project
from findings.coverage import coverage
from findings.coverage.run_history import MAX_RUNS_READ
from reviewapp.http import SignedInRequest, whole_number


def coverage_page(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    chosen = {name: request.GET[name] for name in ("tool", "scope") if name in request.GET}
    found = coverage(
        access.project,
        request.GET.get("folder", ""),
        tool=chosen.get("tool", ""),
        scope=chosen.get("scope"),
        page=whole_number(request.GET.get("page"), 1),
    )
    names = [f"{name}/" for name in found.folder.path.split("/")[:-1]]
    context = {
        "access": access,
        "overview": found.overview,
        "folder": found.folder,
        "breadcrumbs": list(zip(names, accumulate(names), strict=True)),
        "chosen": chosen,
        "here": f"?{urlencode(chosen)}&folder=" if chosen else "?folder=",
        "runs_read": MAX_RUNS_READ,
    }
    return render(request, "coverage/page.html", context)


urlpatterns = [path("p/<slug:slug>/coverage/", coverage_page, name="coverage")]
