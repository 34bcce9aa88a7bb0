"""The list of unknowns, the board of tests, and their bulk actions."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from findings.access import ProjectAccess, access_project
from findings.errors import NotFound, Refused
from findings.unknowns.actions.bulk import for_each, selected
from findings.unknowns.actions.raise_unknown import raise_unknown
from findings.unknowns.listing import GROUPINGS, UnknownFilter
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, http_status, posted_values, whole_number
from reviewapp.pages.components.fields import cleaned_or_refuse
from reviewapp.pages.queue.forms.filters import read_cursor
from reviewapp.pages.unknowns.forms import steps as forms
from reviewapp.pages.unknowns.presenters.listing import UnknownListPage
from verifier.text import count

_BULK_ACTIONS: dict[str, tuple[type[forms.StepForm], str]] = {
    "assign": (forms.BulkAssignForm, "assigned"),
    "retype": (forms.RetypeUnknownForm, "retyped"),
    "answer": (forms.BulkAnswerForm, "answered"),
    "reopen": (forms.ReopenUnknownForm, "reopened"),
}
_MAX_RERUNS = 200  # Their ids must fit in a URL.


def unknowns(request: SignedInRequest, slug: str) -> HttpResponse:
    access, group = access_project(request.user, slug), str(request.GET.get("group", ""))
    active_filter, after = forms.read_unknown_filter(request.GET), read_cursor(request.GET.get("after", ""))
    all_selected, action = request.GET.get("select") == "all", str(request.GET.get("action", ""))
    page = UnknownListPage(access, active_filter, group if group in GROUPINGS else "", after, all_selected, action)
    template = "unknowns/rows.html" if request.htmx.target == "more" else "unknowns/list.html"
    return render(request, template, {"access": access, "page": page})


def board(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    page = UnknownListPage(access, forms.read_unknown_filter(request.GET))
    return render(request, "unknowns/runtime/board.html", {"access": access, "page": page})


@transaction.non_atomic_requests  # Each unknown commits alone, so that none stays locked for the others.
@require_POST
def bulk(request: SignedInRequest, slug: str) -> HttpResponse:
    access, posted = access_project(request.user, slug, MemberRole.REVIEWER), posted_values(request)
    page = UnknownListPage(access, forms.read_unknown_filter(QueryDict(posted.get("query", ""))), posted=posted)
    route, template = (
        ("tests", "unknowns/runtime/board.html") if "board" in posted else ("unknowns", "unknowns/list.html")
    )
    ticked, status = _ticked(request), 200
    page.retry_ids, page.action = list(ticked), posted.get("action", "")
    try:
        if posted.get("action") == "rerun":
            return _rerun(access, list(ticked))
        if posted.get("action") not in _BULK_ACTIONS:
            raise Refused(f"Choose one of: {', '.join(_BULK_ACTIONS)}, rerun.")
        kind, done = _BULK_ACTIONS[posted["action"]]
        form = kind(request.POST)
        cleaned_or_refuse(form)
        page.refusals = for_each(access, ticked, lambda each: form.perform(each, request.user, ticked[each]))
        noun = "test" if "board" in posted else "unknown"
        page.message = f"You {done} {count(len(ticked) - len(page.refusals), noun)}."
        if not page.refusals:
            messages.success(request, page.message)
            return redirect(f"{reverse(route, args=[slug])}?{page.query}")
        page.retry_ids, status = list(page.refusals), 409 if len(page.refusals) == len(ticked) else 200
    except Refused as refusal:
        page.message, status = str(refusal), http_status(refusal)
    return render(request, template, {"access": access, "page": page}, status=status)


def _ticked(request: SignedInRequest) -> dict[int, str]:
    """Each row's digest by its id. A row's value is `ID:DIGEST`."""
    values = (value.partition(":") for value in request.POST.getlist("unknown"))
    return {whole_number(number): digest for number, _, digest in values}


def _rerun(access: ProjectAccess, selected_ids: list[int]) -> HttpResponse:
    if len(selected_ids) > _MAX_RERUNS:
        raise Refused(f"At most {_MAX_RERUNS} can be run again at once. Filter the list, or select fewer.")
    query = urlencode({"unknown": selected(access, selected_ids)}, doseq=True)
    return redirect(f"{reverse('rerun', args=[access.project.slug])}?{query}")


def new_unknown(request: SignedInRequest, slug: str) -> HttpResponse:
    access, posted = access_project(request.user, slug, MemberRole.REVIEWER), posted_values(request)
    finding_id = whole_number(posted.get("finding_id") or request.GET.get("finding"))
    finding = access.project.findings.filter(pk=finding_id).first() if finding_id else None
    if finding_id and finding is None:
        raise NotFound
    message, status = "", 200
    if request.method == "POST":
        try:
            event = raise_unknown(access, **cleaned_or_refuse(forms.NewUnknownForm(request.POST)))
        except Refused as refusal:
            message, status = str(refusal), http_status(refusal)
        else:
            messages.success(request, f"You {event.summary}.")
            return redirect(f"/p/{slug}/{event.unknown.route}")
    kind = posted.get("kind") or request.GET.get("type") or "needs_context"
    context = {"access": access, "finding": finding, "posted": posted, "message": message, "kind": kind}
    return render(
        request, "unknowns/new.html", context | {"page": UnknownListPage(access, UnknownFilter())}, status=status
    )


urlpatterns = [
    path("p/<slug:slug>/unknowns/", unknowns, name="unknowns"),
    path("p/<slug:slug>/unknowns/new/", new_unknown, name="raise-unknown"),
    path("p/<slug:slug>/unknowns/bulk/", bulk, name="unknowns-bulk"),
    path("p/<slug:slug>/tests/", board, name="tests"),
]
