from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, reswap, trigger_client_event

from findings.access import access_finding
from findings.errors import NotFound, Stale
from findings.ledger.event_data import PublishData
from findings.models import Event
from findings.queue.rows import row_of
from findings.triage.actions.undo import can_be_undone
from findings.triage.workflow import TABLE
from findings.vocabulary import Action
from reviewapp.http import Request, status_of, typed_in
from reviewapp.pages.queue.presenters.rows import row_html
from reviewapp.pages.triage.forms import decisions
from reviewapp.pages.triage.presenters.finding_page import Problem
from reviewapp.pages.triage.views.finding import render_case
from verifier.errors import BadInput

_MOVES_ON = (Action.PROMOTE, Action.REJECT, Action.DISPUTE, Action.ASK, Action.RESOLVE, Action.MERGE)


def route(kind: type[decisions.ActionForm]) -> URLPattern:
    """`POST /findings/ID/ACTION/`, named `decide-ACTION`."""

    @require_POST
    def decide(request: Request, finding_id: int) -> HttpResponse:
        form = kind(request.POST)
        try:
            if not form.is_valid():  # Whoever may not act at all is told that first.
                access_finding(request.user, finding_id)[0].require(TABLE[kind.action].role)
            event = form.perform(finding_id, request.user)
        except NotFound:
            raise
        except BadInput as refusal:
            seen = refusal.seen if isinstance(refusal, Stale) else None
            problem = Problem(kind.action, str(refusal), typed_in(request), seen)
            return render_case(request, finding_id, problem, status_of(refusal))
        return _done(request, event)

    return path(f"findings/<int:finding_id>/{kind.action.replace('_', '-')}/", decide, name=f"decide-{kind.action}")


def _done(request: Request, event: Event) -> HttpResponse:
    published = event.action == Action.PUBLISH
    if request.htmx and not published:
        row = row_of(event.finding_id)
        html = row_html(row, selectable=True, replaces=True)
        context = {"row": row, "row_html": html, "event": event, "undoable": can_be_undone(event)}
        detail = {
            "id": row.id,
            "from": event.old_fields.state or None,
            "to": row.state,
            "next": event.action in _MOVES_ON,
        }
        return trigger_client_event(
            reswap(render(request, "queue/decided.html", context), "none"), "decided", detail, after="settle"
        )
    messages.success(request, f"You {event.summary}.")
    if published:
        response = redirect("publication", event.finding.project.slug, PublishData.of(event).publication)
        return HttpResponseClientRedirect(response.url) if request.htmx else response
    return redirect("finding", event.finding_id)


urlpatterns = [
    route(form)
    for form in (
        decisions.PromoteForm,
        decisions.RejectForm,
        decisions.DowngradeForm,
        decisions.ScoreForm,
        decisions.DisputeForm,
        decisions.ResolveForm,
        decisions.WithdrawForm,
        decisions.PublishForm,
        decisions.ReopenForm,
        decisions.UndoForm,
        decisions.CommentForm,
        decisions.AssignForm,
        decisions.StrikeForm,
        decisions.AddExhibitForm,
    )
]
