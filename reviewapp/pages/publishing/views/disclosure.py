"""Recording an advisory's disclosure: its dates, its CVE id and its embargo."""

from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.access import access_finding
from findings.evidence.case import FindingCase
from findings.models.advisories import Disclosure, disclosure_of
from findings.publishing.actions.disclose import disclose, set_embargo
from findings.publishing.advisory_text import advisory_text_of
from findings.vocabulary import Action, MemberRole
from reviewapp.http import SignedInRequest
from reviewapp.pages.components.editing import EditForm
from reviewapp.pages.publishing.forms import DisclosureForm, EmbargoForm


def disclosure(request: SignedInRequest, finding_id: int) -> HttpResponse:
    if request.method != "POST":
        return _render(request, finding_id)
    with transaction.atomic():
        form = DisclosureForm(request.POST, current=model_to_dict(_locked(request, finding_id, MemberRole.REVIEWER)))
        if form.submit(request, lambda: f"You {disclose(finding_id, by=request.user, **form.cleaned_data).summary}."):
            return redirect("disclosure", finding_id)
    return _render(request, finding_id, form)


@require_POST
def embargo(request: SignedInRequest, finding_id: int) -> HttpResponse:
    posted, lifting = request.POST.copy(), bool(request.POST.get("lift"))
    if lifting:
        posted["until"] = ""
    with transaction.atomic():
        form = EmbargoForm(posted, current={"until": _locked(request, finding_id, MemberRole.APPROVER).embargo_until})
        form.fields["until"].required = not lifting  # An empty date must not make it public.
        if form.submit(
            request, lambda: f"You {set_embargo(finding_id, by=request.user, **form.cleaned_data).summary}."
        ):
            return redirect("disclosure", finding_id)
    return _render(request, finding_id, form)


def _locked(request: SignedInRequest, finding_id: int, needed: MemberRole) -> Disclosure:
    access, finding = access_finding(request.user, finding_id, lock=True)
    access.require(needed)
    return disclosure_of(finding)


def _render(request: SignedInRequest, finding_id: int, refused: EditForm | None = None) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    case, recorded = FindingCase(finding), disclosure_of(finding)
    dates, held = (
        DisclosureForm(current=model_to_dict(recorded)),
        EmbargoForm(current={"until": recorded.embargo_until}),
    )
    context = {
        "access": access,
        "finding": finding,
        "title": advisory_text_of(case).title,
        "number": case.publication_number,
        "disclosure": recorded,
        "dates": refused if isinstance(refused, DisclosureForm) else dates,
        "embargo": refused if isinstance(refused, EmbargoForm) else held,
        "events": case.effective(Action.DISCLOSURE),
    }
    return render(request, "publishing/disclosure.html", context, status=refused.status if refused else 200)


urlpatterns = [
    path("findings/<int:finding_id>/disclosure/", disclosure, name="disclosure"),
    path("findings/<int:finding_id>/embargo/", embargo, name="embargo"),
]
