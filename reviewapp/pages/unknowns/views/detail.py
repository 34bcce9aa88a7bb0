"""One unknown or runtime test, and each step that a person takes on it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from findings.errors import NotFound
from findings.unknowns.detail import UnknownDetail, access_unknown
from reviewapp.http import SignedInRequest, http_status, posted_values, wants_json
from reviewapp.pages.triage.views.decisions import decision_route
from reviewapp.pages.unknowns.forms import steps as forms
from reviewapp.pages.unknowns.forms.results import ResultForm
from reviewapp.pages.unknowns.presenters.detail import UnknownDetailPage
from verifier.errors import BadInput


def get_unknown_detail(request: SignedInRequest, slug: str, unknown_id: int) -> UnknownDetail:
    access, unknown = access_unknown(request.user, unknown_id)
    if access.project.slug != slug:
        raise NotFound
    return UnknownDetail(access, unknown)


def unknown_page(request: SignedInRequest, slug: str, unknown_id: int) -> HttpResponse:
    detail = get_unknown_detail(request, slug, unknown_id)
    if not request.path.endswith(f"/{detail.unknown.route}"):  # It was retyped.
        return redirect(f"/p/{slug}/{detail.unknown.route}")
    return _render(request, UnknownDetailPage(detail))


def _render(request: SignedInRequest, page: UnknownDetailPage, status: int = 200) -> HttpResponse:
    detail = page.detail
    context = {"access": detail.access, "page": page, "detail": detail, "unknown": detail.unknown}
    return render(request, "unknowns/page.html", context | {"case": detail.case, "posted": page.posted}, status=status)


def step_route(kind: type[forms.StepForm]) -> URLPattern:
    """`POST /p/SLUG/unknowns/ID/STEP/`, named `unknown-STEP`."""

    @require_POST
    def submit(request: SignedInRequest, slug: str, unknown_id: int) -> HttpResponse:
        get_unknown_detail(request, slug, unknown_id).access.require(kind.role)
        try:
            event = kind(request.POST, request.FILES).perform(unknown_id, request.user, request.POST.get("seen", ""))
        except BadInput as refusal:
            if isinstance(refusal, NotFound) or wants_json(request):
                raise
            message = str(refusal) + " Nothing was stored, so choose your files again." * bool(request.FILES)
            page = UnknownDetailPage(
                get_unknown_detail(request, slug, unknown_id), kind.step, message, posted_values(request)
            )
            page.ticked = request.POST.getlist("shown_precondition")
            return _render(request, page, http_status(refusal))
        messages.success(request, f"You {event.summary}.")
        return redirect(f"/p/{slug}/{event.unknown.route}")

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
