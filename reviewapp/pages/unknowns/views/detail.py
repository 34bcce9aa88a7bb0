"""One unknown or runtime test, and each step that a person takes on it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from findings.errors import NotFound
from findings.unknowns.detail import Inquiry, access_unknown
from reviewapp.http import Request, status_of, typed_in
from reviewapp.pages.triage.views.decisions import route
from reviewapp.pages.unknowns.forms import steps as forms
from reviewapp.pages.unknowns.forms.results import ResultForm
from reviewapp.pages.unknowns.presenters.detail import InquiryPage
from verifier.errors import BadInput


def inquiry_of(request: Request, slug: str, unknown_id: int) -> Inquiry:
    access, unknown = access_unknown(request.user, unknown_id)
    if access.project.slug != slug:
        raise NotFound
    return Inquiry(access, unknown)


def unknown_page(request: Request, slug: str, unknown_id: int) -> HttpResponse:
    inquiry = inquiry_of(request, slug, unknown_id)
    if not request.path.endswith(f"/{inquiry.unknown.route}"):  # It was retyped.
        return redirect(f"/p/{slug}/{inquiry.unknown.route}")
    return _render(request, InquiryPage(inquiry))


def _render(request: Request, page: InquiryPage, status: int = 200) -> HttpResponse:
    inquiry = page.inquiry
    context = {"access": inquiry.access, "page": page, "inquiry": inquiry, "unknown": inquiry.unknown}
    return render(request, "unknowns/page.html", context | {"case": inquiry.case, "typed": page.typed}, status=status)


def step(kind: type[forms.StepForm]) -> URLPattern:
    """`POST /p/SLUG/unknowns/ID/STEP/`, named `unknown-STEP`."""

    @require_POST
    def take(request: Request, slug: str, unknown_id: int) -> HttpResponse:
        inquiry_of(request, slug, unknown_id).access.require(kind.role)
        try:
            event = kind(request.POST, request.FILES).perform(unknown_id, request.user)
        except NotFound:
            raise
        except BadInput as refusal:
            message = str(refusal) + " Nothing was stored, so choose your files again." * bool(request.FILES)
            page = InquiryPage(inquiry_of(request, slug, unknown_id), kind.step, message, typed_in(request))
            return _render(request, page, status_of(refusal))
        messages.success(request, f"You {event.summary}.")
        return redirect(f"/p/{slug}/{event.unknown.route}")

    return path(f"p/<slug:slug>/unknowns/<int:unknown_id>/{kind.step}/", take, name=f"unknown-{kind.step}")


urlpatterns = [
    path("p/<slug:slug>/unknowns/<int:unknown_id>/", unknown_page, name="unknown"),
    path("p/<slug:slug>/tests/<int:unknown_id>/", unknown_page, name="test"),
    *map(step, (forms.AssignForm, forms.RetypeForm, forms.AnswerForm, forms.ReopenForm, ResultForm)),
    *map(step, (forms.DisputeForm, forms.ResolveForm, forms.WithdrawForm)),
    route(forms.AskForm),
    route(forms.AnswerFindingForm),
]
