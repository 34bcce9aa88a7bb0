from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from findings.access import ProjectAccess, access_project
from findings.errors import Refused
from findings.models.scorecard import ExperimentOutcome
from findings.scorecard.actions.attach_run import attach_run
from findings.scorecard.actions.close_experiment import close_experiment
from findings.scorecard.actions.open_experiment import open_experiment
from findings.scorecard.actions.void_measurement import void_measurement
from findings.scorecard.experiments import as_markdown
from findings.scorecard.experiments.log import OPEN, ExperimentHistory, experiment_history, experiments
from findings.scorecard.experiments.measurements import columns, rows
from findings.vocabulary import NOT_SCANS, MemberRole
from reviewapp.http import SignedInRequest, http_status, whole_number
from reviewapp.pages.components.fields import cleaned_or_refuse
from reviewapp.pages.scorecard.forms import ExperimentForm, OutcomeForm, RunForm

_PAGE_SIZE = 50


def experiment_list(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    found = experiments(access.project, request.GET.get("q", ""), request.GET.get("status", ""))
    if before := whole_number(request.GET.get("before")):
        found = found.filter(number__lt=before)
    listed = list(found[: _PAGE_SIZE + 1])
    context = {
        "access": access,
        "histories": [ExperimentHistory.of(each) for each in listed[:_PAGE_SIZE]],
        "before": listed[-2].number if len(listed) > _PAGE_SIZE else None,
        "statuses": [OPEN, *ExperimentOutcome],
    }
    return render(request, "scorecard/experiments.html", context)


def export(request: SignedInRequest, slug: str) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{slug}-experiments.md"'}
    text = "".join(as_markdown.write(access_project(request.user, slug).project))
    return HttpResponse(text, content_type="text/markdown; charset=utf-8", headers=headers)


def new_experiment_page(request: SignedInRequest, slug: str) -> HttpResponse:
    access, problem = access_project(request.user, slug, MemberRole.REVIEWER), None
    if request.method == "POST":
        try:
            opened = open_experiment(access.project, by=request.user, **cleaned_or_refuse(ExperimentForm(request.POST)))
            return redirect("experiment", slug, opened.number)
        except Refused as error:
            problem = error
    runs = access.project.runs.exclude(origin__in=NOT_SCANS).order_by("-id")[:_PAGE_SIZE]
    context = {"access": access, "runs": runs, "problem": problem}
    return render(request, "scorecard/new_experiment.html", context, status=http_status(problem) if problem else 200)


def experiment(request: SignedInRequest, slug: str, number: int) -> HttpResponse:
    access, problem = access_project(request.user, slug), None
    if request.method == "POST":
        access.require(MemberRole.REVIEWER)
        try:
            _apply_posted_action(request, access, number)
            return redirect("experiment", slug, number)
        except Refused as error:
            problem = error
    found = experiment_history(access.project, number)
    listed = columns(found)
    context = {
        "access": access,
        "history": found,
        "columns": listed,
        "rows": rows(listed),
        "outcomes": list(ExperimentOutcome),
        "listing": reverse("scorecard-findings", args=[slug]),
        "problem": problem,
    }
    return render(request, "scorecard/experiment.html", context, status=http_status(problem) if problem else 200)


def _apply_posted_action(request: SignedInRequest, access: ProjectAccess, number: int) -> None:
    match request.POST.get("action"):
        case "attach":
            attach_run(access.project, number, cleaned_or_refuse(RunForm(request.POST))["run"], by=access.user)
        case "void":
            given = cleaned_or_refuse(RunForm(request.POST))
            void_measurement(access.project, number, given["run"], by=access.user, reason=given["reason"])
        case "close":
            close_experiment(access.project, number, by=access.user, **cleaned_or_refuse(OutcomeForm(request.POST)))
        case _:
            raise Refused("The action must be attach, void or close.")


urlpatterns = [
    path("p/<slug:slug>/scorecard/experiments/", experiment_list, name="experiments"),
    path("p/<slug:slug>/scorecard/experiments.md", export, name="experiments-export"),
    path("p/<slug:slug>/scorecard/experiments/new/", new_experiment_page, name="new-experiment"),
    path("p/<slug:slug>/scorecard/experiments/<int:number>/", experiment, name="experiment"),
]
