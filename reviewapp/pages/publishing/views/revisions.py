"""Approving or declining a proposed revision."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.access import access_finding
from findings.errors import Refused
from findings.evidence.case import FindingCase
from findings.models import Event
from findings.publishing.actions.revise import approve_revision, decline_revision
from findings.publishing.revisions import Revision, barred_from_revision
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, http_status, whole_number
from reviewapp.pages.publishing.presenters.word_diff import word_diff_html


def proposed(request: SignedInRequest, finding_id: int, refusal: Refused | None = None) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    case = FindingCase(finding)
    revision = Revision(case)
    context = {
        "access": access,
        "finding": finding,
        "revision": revision,
        "wording_changes": [(each.label, word_diff_html(each.was, each.now)) for each in revision.changes],
        "is_barred": request.user.pk in barred_from_revision(case),
        "problem": str(refusal or ""),
        "posted": request.POST,
    }
    return render(request, "publishing/revision.html", context, status=http_status(refusal) if refusal else 200)


@require_POST
def approve(request: SignedInRequest, finding_id: int) -> HttpResponse:
    return _decide(request, finding_id, MemberRole.APPROVER, approve_revision, seen=request.POST.get("seen", ""))


@require_POST
def decline(request: SignedInRequest, finding_id: int) -> HttpResponse:
    return _decide(request, finding_id, MemberRole.REVIEWER, decline_revision, reason=request.POST.get("reason", ""))


def _decide(
    request: SignedInRequest, finding_id: int, needed: MemberRole, act: Callable[..., Event], **given: str
) -> HttpResponse:
    access_finding(request.user, finding_id)[0].require(needed)
    try:
        event = act(finding_id, by=request.user, version=whole_number(request.POST.get("version")), **given)
    except Refused as refusal:
        return proposed(request, finding_id, refusal)
    messages.success(request, f"You {event.summary}.")
    return redirect("finding", finding_id)


urlpatterns = [
    path("findings/<int:finding_id>/revision/", proposed, name="revision"),
    path("findings/<int:finding_id>/revision/approve/", approve, name="approve-revision"),
    path("findings/<int:finding_id>/revision/decline/", decline, name="decline-revision"),
]
