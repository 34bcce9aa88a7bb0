"""The vendor's page of a publication, and its forms."""

from collections.abc import Callable
from functools import partial

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.errors import Refused
from findings.models import Event
from findings.vendors.actions.correspond import record_reply, record_sending
from findings.vendors.actions.prepare import prepare_for_vendor
from findings.vendors.actions.retest import start_retest
from findings.vendors.actions.set_vendor import set_vendor, vendor_shown
from findings.vendors.package import archive_name, prepared_package
from findings.vendors.report import report_of
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, http_status
from reviewapp.pages.vendors.forms import PrepareForm, ReplyForm, RetestForm, SentForm, VendorForm
from reviewapp.pages.vendors.presenters import VendorPage


def vendor_page(
    request: SignedInRequest, finding_id: int, refused: forms.Form | None = None, status: int = 200
) -> HttpResponse:
    report = report_of(finding_id, request.user, MemberRole.VIEWER)
    context = {"access": report.access, "finding": report.finding, "entry": report.entry, "case": report}
    return render(request, "vendors/page.html", context | {"page": VendorPage(report, refused)}, status=status)


@require_POST
def name_vendor(request: SignedInRequest, finding_id: int) -> HttpResponse:
    form = VendorForm(request.POST, current=vendor_shown(report_of(finding_id, request.user, MemberRole.REVIEWER)))
    save = partial(set_vendor, finding_id, by=request.user, seen=form.seen)
    if form.submit(
        request, lambda: f"You {save(name=form.cleaned_data['name'], contact=form.cleaned_data['contact']).summary}."
    ):
        return redirect("vendor", finding_id)
    return vendor_page(request, finding_id, form, form.status)


@require_POST
def take_step(
    request: SignedInRequest, finding_id: int, form_class: type[forms.Form], act: Callable[..., Event]
) -> HttpResponse:
    report_of(finding_id, request.user, MemberRole.REVIEWER)
    form = form_class(request.POST)
    if not form.is_valid():
        return vendor_page(request, finding_id, form, 400)
    try:
        event = act(finding_id, by=request.user, **form.cleaned_data)
    except Refused as refusal:
        form.add_error(None, str(refusal))
        return vendor_page(request, finding_id, form, http_status(refusal))
    messages.success(request, f"You {event.summary}.")
    return redirect("vendor", finding_id)


def archive(request: SignedInRequest, finding_id: int, digest: str) -> FileResponse:
    report = report_of(finding_id, request.user, MemberRole.REVIEWER)
    return FileResponse(prepared_package(report, digest).file, as_attachment=True, filename=archive_name(report))


_STEPS = {
    "prepare": (PrepareForm, prepare_for_vendor),
    "sent": (SentForm, record_sending),
    "reply": (ReplyForm, record_reply),
    "retest": (RetestForm, start_retest),
}

urlpatterns = [
    path("findings/<int:finding_id>/vendor/", vendor_page, name="vendor"),
    path("findings/<int:finding_id>/vendor/name/", name_vendor, name="vendor-name"),
    path("findings/<int:finding_id>/vendor/export/<slug:digest>/", archive, name="vendor-archive"),
    *(
        path(f"findings/<int:finding_id>/vendor/{name}/", take_step, {"form_class": form, "act": act}, f"vendor-{name}")
        for name, (form, act) in _STEPS.items()
    ),
]
