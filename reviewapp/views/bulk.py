from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from findings.access import access_project
from findings.actions.in_bulk import in_bulk
from findings.errors import NotFound, Refused
from findings.models import Event
from findings.queries.queue import rows_of
from findings.vocabulary import Action
from findings.workflow import TABLE
from reviewapp.forms import decisions
from reviewapp.forms.queue import query_of, read_filter
from reviewapp.http import Request, whole_number
from verifier.text import count

FORMS: dict[str, type[decisions.ActionForm]] = {
    form.action: form
    for form in (
        decisions.PromoteForm,
        decisions.RejectForm,
        decisions.DowngradeForm,
        decisions.ReopenForm,
        decisions.AssignForm,
        decisions.UndoForm,
    )
}


@require_POST
def bulk(request: Request, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    if (kind := FORMS.get(request.POST.get("action", ""))) is None:
        raise Refused("Choose an action.")
    access.require(TABLE[kind.action].role)
    picked = [value.partition(":") for value in request.POST.getlist("finding")]
    versions = {whole_number(finding): whole_number(version) for finding, _, version in picked}
    rows = {row.id: row for row in rows_of(access.project.findings.filter(pk__in=versions), len(versions))}
    data = request.POST.copy()
    data["version"] = "0"
    form = kind(data)

    def act(finding_id: int, version: int) -> Event:
        if finding_id not in rows:
            raise NotFound
        overrides: dict[str, Any] = {"version": version} if "version" in form.fields else {}
        return form.perform(
            finding_id, request.user, **overrides, **({"bulk": True} if kind.action is Action.PROMOTE else {})
        )

    outcome = in_bulk(versions, act)
    back = f"{reverse('queue', args=[slug])}?{query_of(read_filter(QueryDict(request.POST.get('query', ''))))}"
    if not outcome.refused:
        request.session["last_bulk"] = [
            f"{e.finding_id}:{e.version}" for e in outcome.done if kind.action is not Action.UNDO and e.version
        ]
        tags = "undo-bulk" if request.session["last_bulk"] else ""
        messages.success(request, f"{kind.action.label}: done for {count(len(outcome.done), 'finding')}.", tags)
        return redirect(back)
    context = {
        "access": access,
        "action": kind.action,
        "done": len(outcome.done),
        "refused": [(finding_id, rows.get(finding_id), why) for finding_id, why in outcome.refused.items()],
        "reason": request.POST.get("reason", ""),
        "back": back,
    }
    return render(request, "queue/bulk_outcome.html", context)


urlpatterns = [path("p/<slug:slug>/bulk/", bulk, name="bulk")]
