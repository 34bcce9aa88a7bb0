"""One unknown or runtime test, and each step that a person takes on it."""

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from django_htmx.http import reswap, trigger_client_event

from findings.errors import NotFound
from findings.models.unknowns import UnknownEvent
from findings.unknowns.detail import UnknownDetail, access_unknown
from findings.unknowns.listing import UnknownFilter, next_question, row_of
from findings.vocabulary import UnknownAction
from reviewapp.http import SignedInRequest, http_status, posted_values, wants_json, whole_number
from reviewapp.pages.triage.views.decisions import decision_route
from reviewapp.pages.unknowns.forms import steps as forms
from reviewapp.pages.unknowns.forms.results import ResultForm
from reviewapp.pages.unknowns.presenters.detail import UnknownDetailPage
from reviewapp.pages.unknowns.presenters.listing import tabs_of
from verifier.errors import BadInput


def get_unknown_detail(request: SignedInRequest, slug: str, unknown_id: int) -> UnknownDetail:
    access, unknown = access_unknown(request.user, unknown_id)
    if access.project.slug != slug:
        raise NotFound
    return UnknownDetail(access, unknown)


def unknown_page(request: SignedInRequest, slug: str, unknown_id: int) -> HttpResponse:
    detail = get_unknown_detail(request, slug, unknown_id)
    if not (request.htmx or request.path.endswith(f"/{detail.unknown.route}")):  # It was retyped.
        return redirect(f"/p/{slug}/{detail.unknown.route}")
    page = UnknownDetailPage(detail, listed_by=forms.read_unknown_filter(request.GET))
    page.shown_file, page.line = request.GET.get("show", ""), whole_number(request.GET.get("line"))
    return _render(request, page)


def _render(request: SignedInRequest, page: UnknownDetailPage, status: int = 200) -> HttpResponse:
    """The whole page, or for htmx only the list's side pane."""
    detail = page.detail
    context = {"access": detail.access, "page": page, "detail": detail, "unknown": detail.unknown}
    context |= {"case": detail.case, "posted": page.posted, "in_pane": bool(request.htmx)}
    return render(request, "unknowns/pane.html" if request.htmx else "unknowns/page.html", context, status=status)


def _update_list(request: SignedInRequest, detail: UnknownDetail, event: UnknownEvent) -> HttpResponse:
    """Replaces the row, and has the page's script show the next one after an answer. `detail` is from before it."""
    row = row_of(event.unknown_id)
    response = render(request, "unknowns/step_taken.html", {"access": detail.access, "unknown": row, "event": event})
    before, after = (tabs_of(each, detail.case) for each in (detail.unknown, row))
    moved = {"id": row.pk, "from": before, "to": after, "next": event.step == UnknownAction.ANSWER}
    return trigger_client_event(reswap(response, "none"), "decided", moved, after="settle")


def _address_after(request: SignedInRequest, event: UnknownEvent, listed_by: UnknownFilter) -> str:
    unknown = next_question(event.unknown, listed_by) if "next" in request.POST else event.unknown
    query = forms.unknown_filter_query(listed_by)
    return f"/p/{event.unknown.project.slug}/{unknown.route if unknown else 'unknowns/'}" + f"?{query}" * bool(query)


def step_route(kind: type[forms.StepForm]) -> URLPattern:
    """`POST /p/SLUG/unknowns/ID/STEP/`, named `unknown-STEP`."""

    @require_POST
    def submit(request: SignedInRequest, slug: str, unknown_id: int) -> HttpResponse:
        detail = get_unknown_detail(request, slug, unknown_id)
        detail.access.require(kind.role)
        listed_by = forms.read_unknown_filter(QueryDict(request.POST.get("query", "")))
        try:
            event = kind(request.POST, request.FILES).perform(unknown_id, request.user, request.POST.get("seen", ""))
        except BadInput as refusal:
            if isinstance(refusal, NotFound) or wants_json(request):
                raise
            message = str(refusal) + " Nothing was stored, so choose your files again." * bool(request.FILES)
            page = UnknownDetailPage(
                get_unknown_detail(request, slug, unknown_id), kind.step, message, posted_values(request)
            )
            page.ticked, page.listed_by = request.POST.getlist("shown_precondition"), listed_by
            return _render(request, page, http_status(refusal))
        if request.htmx:
            return _update_list(request, detail, event)
        messages.success(request, f"You {event.summary}.")
        return redirect(_address_after(request, event, listed_by))

    return path(
        f"p/<slug:slug>/unknowns/<int:unknown_id>/{kind.step.replace('_', '-')}/", submit, name=f"unknown-{kind.step}"
    )


urlpatterns = [
    path("p/<slug:slug>/unknowns/<int:unknown_id>/", unknown_page, name="unknown"),
    path("p/<slug:slug>/tests/<int:unknown_id>/", unknown_page, name="test"),
    *map(
        step_route,
        (
            forms.AssignUnknownForm,
            forms.RetypeUnknownForm,
            forms.AnswerUnknownForm,
            forms.ReopenUnknownForm,
            ResultForm,
        ),
    ),
    *map(step_route, (forms.CommentOnUnknownForm, forms.QuestionForm, forms.BlockedForm, forms.HandBackForm)),
    *map(step_route, (forms.DisputeProbeForm, forms.ResolveProbeDisputeForm, forms.WithdrawProbeDisputeForm)),
    decision_route(forms.AskForm),
    decision_route(forms.AnswerFindingForm),
]
