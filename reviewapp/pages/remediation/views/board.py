"""A project's clocks, and its terms."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Max
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings import outbox
from findings.access import Access, access_project
from findings.models.outbox import Delivery
from findings.remediation.actions.deadline_policy import load_kev, set_terms, switch_remediation
from findings.remediation.finding_facts import terms_of
from findings.vocabulary import MemberRole
from reviewapp.http import Request
from reviewapp.pages.projects.views.projects import owners_change
from reviewapp.pages.remediation.forms import TermsForm
from reviewapp.pages.remediation.presenters.board import Board
from verifier.errors import BadInput
from verifier.kev import LARGEST_BYTES, read_catalogue
from verifier.text import count


def board(request: Request, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    return render(request, "remediation/board.html", {"access": access, "board": Board(access, request.GET)})


def terms(request: Request, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.OWNER)
    if request.method != "POST":
        return _render_terms(request, access)
    if not (form := TermsForm(request.POST)).is_valid():
        return _render_terms(request, access, 400, form=form)
    set_terms(access, **form.cleaned_data)
    messages.success(request, "The terms are saved, and hold for the clocks that already run.")
    return redirect("remediation-terms", slug)


@require_POST
def kev(request: Request, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.OWNER)
    try:
        if (file := request.FILES.get("file")) is None:
            raise BadInput("Choose the KEV file, as JSON or CSV.")
        catalogue = read_catalogue(file.name or "The file", file.read(LARGEST_BYTES + 1))
    except BadInput as refusal:
        return _render_terms(request, access, 400, refusal=str(refusal))
    listed = count(load_kev(access.project, catalogue, by=request.user), "finding")
    messages.success(request, f"Loaded {count(len(catalogue.due), 'entry', 'entries')}. They list {listed} of yours.")
    return redirect("remediation-terms", slug)


def _render_terms(request: Request, access: Access, status: int = 200, **context: Any) -> HttpResponse:
    held = terms_of(access.project)
    troubled = access.project.notices.exclude(state=Delivery.SENT).exclude(error="").values("state", "error")
    context = {
        "access": access,
        "terms": held,
        "form": TermsForm(initial=model_to_dict(held)),
        "has_mail": outbox.has_mail(),
        "has_webhook": outbox.has_webhook(),
        "undelivered": troubled.annotate(number=Count("id"), latest=Max("created_at")).order_by("-latest")[:5],
    } | context
    return render(request, "remediation/terms.html", context, status=status)


def _switch(request: Request, access: Access) -> HttpResponse | str:
    switch_remediation(access, on=bool(request.POST.get("on")))
    return redirect("remediation", access.project.slug) if access.project.remediates else "Remediation is switched off."


urlpatterns = [
    path("p/<slug:slug>/remediation/", board, name="remediation"),
    path("p/<slug:slug>/remediation/terms/", terms, name="remediation-terms"),
    path("p/<slug:slug>/remediation/kev/", kev, name="remediation-kev"),
    path("p/<slug:slug>/settings/remediation/", owners_change(_switch), name="switch-remediation"),
]
