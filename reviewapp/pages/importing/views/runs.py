from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.access import Access, access_project
from findings.errors import NotFound, Refused
from findings.importing.actions.attach_source import attach
from findings.importing.refused_exhibits import refusals, refused_count
from findings.models import Run
from findings.vocabulary import Change, JobState, MemberRole
from reviewapp.http import Request, whole_number
from verifier.vocabulary import Status

_PAGE = 50


def runs(request: Request, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    listed = access.project.runs.defer("files", "warnings").order_by("-id")
    if before := whole_number(request.GET.get("before")):
        listed = listed.filter(pk__lt=before)
    rows = list(listed[: _PAGE + 1])
    context = {
        "access": access,
        "runs": [(run, refused_count(run)) for run in rows[:_PAGE]],
        "before": rows[-2].pk if len(rows) > _PAGE else None,
        "jobs": access.project.jobs.exclude(state__in=[JobState.DONE, JobState.CANCELLED]).order_by("-id")[:10],
    }
    return render(request, "importing/list.html", context)


def run_page(request: Request, slug: str, run_id: int) -> HttpResponse:
    access = access_project(request.user, slug)
    run = _run(access, run_id)
    context = {
        "access": access,
        "run": run,
        "changes": [(change, run.changes.get(change, 0)) for change in Change],
        "statuses": [(status, run.statuses[status]) for status in Status if status in run.statuses],
        "refused": refused_count(run),
        "refusals": refusals(run),
        "gaps": list(run.gaps.order_by("id")[:_PAGE]),
        "unknowns": list(run.unknowns.order_by("id")[: _PAGE + 1]),
    }
    return render(request, "importing/run.html", context)


@require_POST
def attach_to_run(request: Request, slug: str, run_id: int) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.REVIEWER)
    run = _run(access, run_id)
    if (archive := request.FILES.get("source")) is None:
        raise Refused("Choose a zip or tar archive of the source.")
    return redirect("job", slug, attach(access, run, archive).pk)


def _run(access: Access, run_id: int) -> Run:
    if (run := access.project.runs.select_related("source", "by").filter(pk=run_id).first()) is None:
        raise NotFound
    return run


urlpatterns = [
    path("p/<slug:slug>/runs/", runs, name="runs"),
    path("p/<slug:slug>/runs/<int:run_id>/", run_page, name="run"),
    path("p/<slug:slug>/runs/<int:run_id>/source/", attach_to_run, name="attach-source"),
]
