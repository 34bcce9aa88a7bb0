"""Editing an advisory's words, and recording its disclosure."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.access import access_finding
from findings.errors import Refused, StaleVersion
from findings.evidence.case import FindingCase
from findings.models import Event
from findings.models.advisories import disclosure_of
from findings.publishing.actions.disclose import disclose, set_embargo
from findings.publishing.actions.edit_advisory import edit_advisory
from findings.publishing.advisory_text import advisory_text_of, as_form_values, changed_fields
from findings.triage.workflow import allows
from findings.vocabulary import Action, MemberRole
from reviewapp.http import SignedInRequest, http_status, whole_number
from reviewapp.pages.publishing.forms import DisclosureForm, EmbargoForm, WordingForm
from reviewapp.pages.publishing.presenters.word_diff import word_diff_html


def edit(request: SignedInRequest, finding_id: int) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    access.require(MemberRole.REVIEWER)
    wording, version, clashes, status = advisory_text_of(FindingCase(finding)), finding.version, [], 200
    form = WordingForm(request.POST if request.method == "POST" else None, initial=as_form_values(wording))
    if form.is_bound:
        version, status = whole_number(request.POST.get("version")), 400
    if form.is_valid():
        posted = form.wording()
        try:
            event = edit_advisory(finding_id, by=request.user, version=version, wording=posted)
        except Refused as refusal:
            form.add_error(None, str(refusal))
            status = http_status(refusal)
            if isinstance(refusal, StaleVersion):
                version, clashes = (
                    finding.version,
                    [(d.label, word_diff_html(d.was, d.now)) for d in changed_fields(wording, posted)],
                )
        else:
            messages.success(request, f"You {event.summary}.")
            return redirect("approve", finding_id)
    context = {"access": access, "finding": finding, "form": form, "version": version, "wording_changes": clashes}
    context["editable"] = allows(Action.EDIT_ADVISORY, access.role, finding.state)
    return render(request, "publishing/edit.html", context, status=status)


def disclosure(request: SignedInRequest, finding_id: int) -> HttpResponse:
    if request.method != "POST":
        return _render_disclosure(request, finding_id)
    form = DisclosureForm(request.POST)
    access_finding(request.user, finding_id)[0].require(MemberRole.REVIEWER)
    return _submit_disclosure_form(
        request, finding_id, form, lambda: disclose(finding_id, by=request.user, **form.cleaned_data)
    )


@require_POST
def embargo(request: SignedInRequest, finding_id: int) -> HttpResponse:
    access_finding(request.user, finding_id)[0].require(MemberRole.APPROVER)
    lifting = bool(request.POST.get("lift"))
    form = EmbargoForm({} if lifting else request.POST)
    form.fields["until"].required = not lifting  # An empty date must not make it public.
    return _submit_disclosure_form(
        request, finding_id, form, lambda: set_embargo(finding_id, by=request.user, **form.cleaned_data)
    )


def _submit_disclosure_form(
    request: SignedInRequest, finding_id: int, form: forms.Form, act: Callable[[], Event]
) -> HttpResponse:
    try:
        if form.is_valid():
            messages.success(request, f"You {act().summary}.")
            return redirect("disclosure", finding_id)
    except Refused as refusal:
        form.add_error(None, str(refusal))
    return _render_disclosure(request, finding_id, form)


def _render_disclosure(request: SignedInRequest, finding_id: int, refused: forms.Form | None = None) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    case, recorded = FindingCase(finding), disclosure_of(finding)
    context = {
        "access": access,
        "finding": finding,
        "title": advisory_text_of(case).title,
        "number": case.publication_number,
        "disclosure": recorded,
        "dates": refused if isinstance(refused, DisclosureForm) else DisclosureForm(initial=model_to_dict(recorded)),
        "embargo": refused
        if isinstance(refused, EmbargoForm)
        else EmbargoForm(initial={"until": recorded.embargo_until}),
        "events": case.effective(Action.DISCLOSURE),
    }
    return render(request, "publishing/disclosure.html", context, status=400 if refused else 200)


urlpatterns = [
    path("findings/<int:finding_id>/edit-advisory/", edit, name="edit-advisory"),
    path("findings/<int:finding_id>/disclosure/", disclosure, name="disclosure"),
    path("findings/<int:finding_id>/embargo/", embargo, name="embargo"),
]
