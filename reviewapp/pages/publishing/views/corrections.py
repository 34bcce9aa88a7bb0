from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import access_project
from findings.errors import NotFound, Refused, Stale
from findings.publishing.actions.correct_many import correct_many
from findings.publishing.publications import produced_by
from findings.vocabulary import MemberRole
from reviewapp.http import Request, status_of, whole_number
from reviewapp.pages.components.fields import cleaned
from reviewapp.pages.publishing.forms import CorrectForm, CorrectManyForm, RetractForm
from reviewapp.pages.publishing.presenters.listing import rows
from reviewapp.pages.triage.views.decisions import route
from verifier.text import count

_AT_ONCE = 1500  # A form holds 2,000 fields.


def correct_run(request: Request, slug: str, run_id: int) -> HttpResponse:
    """One correction for all that a run, or its tool's version, produced."""
    access = access_project(request.user, slug, MemberRole.APPROVER)
    if (run := access.project.runs.filter(pk=run_id).first()) is None:
        raise NotFound
    ticked = [each.partition(":") for each in request.POST.getlist("finding")]
    versions, problem, status = {whole_number(pk): whole_number(version) for pk, _, version in ticked}, "", 200
    if request.method == "POST":
        try:
            given = cleaned(CorrectManyForm(request.POST))
            events = correct_many(access, versions, **given)
        except Refused as refusal:
            stale = "One of these findings changed meanwhile, so nothing was recorded. Look them over again."
            problem, status = stale if isinstance(refusal, Stale) else str(refusal), status_of(refusal)
        else:
            messages.success(request, f"The {given['kind']} stands on {count(len(events), 'publication')}.")
            return redirect("publications", slug)
    whole_version = bool(request.GET.get("version"))
    listed = rows(access.project, produced_by(run, whole_version=whole_version), request, _AT_ONCE)
    context = {"access": access, "run": run, "whole_version": whole_version, "listed": listed, "problem": problem}
    context |= {"typed": request.POST, "ticked": versions}
    return render(request, "publishing/correct_run.html", context, status=status)


urlpatterns = [
    route(CorrectForm),
    route(RetractForm),
    path("p/<slug:slug>/runs/<int:run_id>/correct/", correct_run, name="correct-run"),
]
