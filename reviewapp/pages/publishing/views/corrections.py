"""Correcting or retracting one publication, or all that came from one run."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import access_project
from findings.errors import NotFound, Refused, StaleVersion
from findings.models import Run
from findings.publishing.actions.correct_many import correct_many
from findings.publishing.publication_queries import produced_by
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, http_status, whole_number
from reviewapp.pages.components.fields import cleaned_or_refuse
from reviewapp.pages.publishing.forms import CorrectForm, CorrectManyForm, RetractForm
from reviewapp.pages.publishing.presenters.listing import publication_page
from reviewapp.pages.triage.views.decisions import decision_route
from verifier.text import count

_MAX_PUBLICATIONS = 1500  # A form holds 2,000 fields.


def correct_run(request: SignedInRequest, slug: str, run_id: int) -> HttpResponse:
    """One correction for all that a run, or its tool's version, produced."""
    access = access_project(request.user, slug, MemberRole.APPROVER)
    if (run := Run.with_set_aside.filter(project=access.project, pk=run_id).first()) is None:
        raise NotFound
    selected_ids = [each.partition(":") for each in request.POST.getlist("finding")]
    versions, problem, status = {whole_number(pk): whole_number(version) for pk, _, version in selected_ids}, "", 200
    if request.method == "POST":
        try:
            given = cleaned_or_refuse(CorrectManyForm(request.POST))
            events = correct_many(access, versions, **given)
        except Refused as refusal:
            stale = "One of these findings changed meanwhile, so nothing was recorded. Look them over again."
            problem, status = stale if isinstance(refusal, StaleVersion) else str(refusal), http_status(refusal)
        else:
            messages.success(request, f"The {given['kind']} stands on {count(len(events), 'publication')}.")
            return redirect("publications", slug)
    whole_version = bool(request.GET.get("version"))
    listed = publication_page(access.project, produced_by(run, whole_version=whole_version), request, _MAX_PUBLICATIONS)
    context = {"access": access, "run": run, "whole_version": whole_version, "listed": listed, "problem": problem}
    context |= {"posted": request.POST, "selected_ids": versions}
    return render(request, "publishing/correct_run.html", context, status=status)


urlpatterns = [
    decision_route(CorrectForm),
    decision_route(RetractForm),
    path("p/<slug:slug>/runs/<int:run_id>/correct/", correct_run, name="correct-run"),
]
