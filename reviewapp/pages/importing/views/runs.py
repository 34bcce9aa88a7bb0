from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.access import ProjectAccess, access_project
from findings.errors import NotFound, Refused
from findings.importing.actions.attach_source import start_attaching_source
from findings.importing.refused_exhibits import refused_count, refused_exhibits
from findings.models import Run
from findings.vocabulary import JobState, MemberRole, RunChange
from reviewapp.http import SignedInRequest, whole_number
from verifier.vocabulary import Status

_PAGE_SIZE = 50


def runs(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    listed = access.project.runs.defer("files", "warnings").order_by("-id")
    if before := whole_number(request.GET.get("before")):
        listed = listed.filter(pk__lt=before)
    rows = list(listed[: _PAGE_SIZE + 1])
    context = {
        "access": access,
        "runs": [(run, refused_count(run)) for run in rows[:_PAGE_SIZE]],
        "before": rows[-2].pk if len(rows) > _PAGE_SIZE else None,
        "jobs": access.project.jobs.exclude(state__in=[JobState.DONE, JobState.CANCELLED]).order_by("-id")[:10],
    }
    return render(request, "importing/list.html", context)


def run_page(request: SignedInRequest, slug: str, run_id: int) -> HttpResponse:
    access = access_project(request.user, slug)
    run = _get_run(access, run_id)
    context = {
        "access": access,
        "run": run,
        "changes": [(change, run.changes.get(change, 0)) for change in RunChange],
        "statuses": [(status, run.statuses[status]) for status in Status if status in run.statuses],
        "refused": refused_count(run),
        "refusals": refused_exhibits(run),
        "gaps": list(run.gaps.order_by("id")[:_PAGE_SIZE]),
        "unknowns": list(run.unknowns.order_by("id")[: _PAGE_SIZE + 1]),
    }
    return render(request, "importing/run.html", context)


@require_POST
def attach_to_run(request: SignedInRequest, slug: str, run_id: int) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.REVIEWER)
    run = _get_run(access, run_id)
    if (archive := request.FILES.get("source")) is None:
        raise Refused("Choose a zip or tar archive of the source.")
    return redirect("job", slug, start_attaching_source(access, run, archive).pk)


def _get_run(access: ProjectAccess, run_id: int) -> Run:
    if (run := access.project.runs.select_related("source", "by").filter(pk=run_id).first()) is None:
        raise NotFound
    return run


urlpatterns = [
    path("p/<slug:slug>/runs/", runs, name="runs"),
    path("p/<slug:slug>/runs/<int:run_id>/", run_page, name="run"),
    path("p/<slug:slug>/runs/<int:run_id>/source/", attach_to_run, name="attach-source"),
]
