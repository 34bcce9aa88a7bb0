from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import access_project
from findings.remediation.actions.ask_for_proposals import ask_for_proposals
from findings.remediation.latest_proposals import latest_proposals
from findings.reviews.endpoints import VERIFIER, offered
from findings.vocabulary import MemberRole
from reviewapp.http import Request, status_of, whole_number
from reviewapp.pages.components.fields import cleaned
from reviewapp.pages.remediation.forms import ProposeForm
from verifier.errors import BadInput

_PAGE = 50


def proposals(request: Request, slug: str) -> HttpResponse:
    access, refusal = access_project(request.user, slug), None
    if request.method == "POST":
        access.require(MemberRole.REVIEWER)
        try:
            given = cleaned(ProposeForm(request.POST))
            finding = given.pop("finding")
            ask_for_proposals(access, findings=[finding] if finding else [], **given)
        except BadInput as error:
            refusal = error
        else:
            return redirect("proposals", slug)
    listed = list(latest_proposals(access.project, before=whole_number(request.GET.get("before")))[: _PAGE + 1])
    models = offered()
    context = {
        "access": access,
        "refusal": refusal,
        "proposals": listed[:_PAGE],
        "next": listed[_PAGE - 1].pk if len(listed) > _PAGE else None,
        "models": models,
        "second": VERIFIER if VERIFIER in models else next(reversed(models), ""),
        "only": whole_number(request.POST.get("finding") or request.GET.get("finding")),
        "job": access.project.jobs.filter(kind="propose").order_by("-id").first(),
    }
    return render(request, "remediation/proposals.html", context, status=status_of(refusal) if refusal else 200)


urlpatterns = [path("p/<slug:slug>/remediation/proposals/", proposals, name="proposals")]
