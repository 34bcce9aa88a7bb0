from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import access_finding, access_project
from findings.errors import Refused, Stale
from findings.evidence.case import Case
from findings.ledger.event_data import PublishData
from findings.publishing.actions.publish import publish
from findings.publishing.advisory_text import differences, wording_at
from findings.publishing.exports.entries import draft_entry
from findings.queue.rows import page
from findings.triage.workflow import allows
from findings.vocabulary import Action, MemberRole, State
from reviewapp.http import Request, status_of, typed_in
from reviewapp.pages.components.fields import cleaned
from reviewapp.pages.publishing.forms import ApproveForm
from reviewapp.pages.publishing.presenters.advisory import sheet
from reviewapp.pages.publishing.presenters.rewording import marked
from reviewapp.pages.queue.forms.filters import read_cursor
from reviewapp.pages.triage.forms.decisions import waivers_in
from reviewapp.pages.triage.presenters.finding_page import CasePage, Problem
from verifier.published_advisory import digest_of_content


def approvals(request: Request, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    promoted = access.project.findings.filter(state=State.PROMOTED, merged_into=None)
    listed = page(promoted, read_cursor(request.GET.get("after", "")))
    flagged = access.project.findings.filter(state=State.PUBLISHED).exclude(flag="")
    context = {"access": access, "listed": listed, "flagged": page(flagged).rows}
    return render(request, "publishing/approvals.html", context)


def approve(request: Request, finding_id: int) -> HttpResponse:
    if request.method != "POST":
        return _render(request, finding_id)
    access = access_finding(request.user, finding_id)[0].require(MemberRole.APPROVER)
    typed = typed_in(request)
    waivers = waivers_in(typed)
    try:
        event = publish(finding_id, by=request.user, waivers=waivers, **cleaned(ApproveForm(request.POST)))
    except Refused as refusal:
        problem = Problem(Action.PUBLISH, str(refusal), typed, refusal.seen if isinstance(refusal, Stale) else None)
        return _render(request, finding_id, problem, status_of(refusal))
    messages.success(request, f"You {event.summary}.")
    return redirect("publication", access.project.slug, PublishData.of(event).publication)


def _render(request: Request, finding_id: int, problem: Problem | None = None, status: int = 200) -> HttpResponse:
    """Exactly what would be published, and what happened since the promotion."""
    access, finding = access_finding(request.user, finding_id)
    case = Case(finding)
    entry, shown = draft_entry(case), CasePage(case, access, problem)
    promotion = case.promotion if finding.state == State.PROMOTED else None
    reworded = differences(wording_at(case, promotion), entry.advisory) if promotion else []
    context = {
        "access": access,
        "finding": finding,
        "page": shown,
        "typed": shown.typed,
        "seen": digest_of_content(entry.advisory),
        "promotion": promotion,
        "since": case.since(promotion) if promotion else [],
        "reworded": [(each.label, marked(each.was, each.now)) for each in reworded],
        "can_edit": allows(Action.EDIT_ADVISORY, access.role, finding.state),
    }
    return render(request, "publishing/approve.html", sheet(entry) | context, status=status)


urlpatterns = [
    path("p/<slug:slug>/approvals/", approvals, name="approvals"),
    path("findings/<int:finding_id>/approve/", approve, name="approve"),
]
