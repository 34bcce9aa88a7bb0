"""Asking models to propose fixes, and the list of their proposals."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import access_project
from findings.remediation.actions.ask_for_proposals import ask_for_proposals
from findings.remediation.latest_proposals import latest_proposals
from findings.reviews.endpoints import VERIFIER, configured_models
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, http_status, whole_number
from reviewapp.pages.components.fields import cleaned_or_refuse
from reviewapp.pages.remediation.forms import ProposeForm
from verifier.errors import BadInput

_PAGE_SIZE = 50


def proposals(request: SignedInRequest, slug: str) -> HttpResponse:
    access, refusal = access_project(request.user, slug), None
    if request.method == "POST":
        access.require(MemberRole.REVIEWER)
        try:
            given = cleaned_or_refuse(ProposeForm(request.POST))
            finding = given.pop("finding")
            ask_for_proposals(access, findings=[finding] if finding else [], **given)
        except BadInput as error:
            refusal = error
        else:
            return redirect("proposals", slug)
    listed = list(latest_proposals(access.project, before=whole_number(request.GET.get("before")))[: _PAGE_SIZE + 1])
    models = configured_models()
    context = {
        "access": access,
        "refusal": refusal,
        "proposals": listed[:_PAGE_SIZE],
        "next": listed[_PAGE_SIZE - 1].pk if len(listed) > _PAGE_SIZE else None,
        "models": models,
        "second": VERIFIER if VERIFIER in models else next(reversed(models), ""),
        "only": whole_number(request.POST.get("finding") or request.GET.get("finding")),
        "job": access.project.jobs.filter(kind="propose").order_by("-id").first(),
    }
    return render(request, "remediation/proposals.html", context, status=http_status(refusal) if refusal else 200)


urlpatterns = [path("p/<slug:slug>/remediation/proposals/", proposals, name="proposals")]
