"""Recording an advisory's disclosure: its dates, its CVE id and its embargo."""

from functools import partial

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.access import access_finding
from findings.evidence.case import FindingCase
from findings.publishing.actions.disclose import disclose, set_embargo
from findings.publishing.advisory_text import advisory_text_of
from findings.publishing.editable_disclosure import EditableDisclosure
from findings.vocabulary import Action, MemberRole
from reviewapp.http import SignedInRequest, whole_number
from reviewapp.pages.components.editing import EditForm
from reviewapp.pages.publishing.forms import DisclosureForm, EmbargoForm


def disclosure(request: SignedInRequest, finding_id: int) -> HttpResponse:
    if request.method != "POST":
        return _render(request, finding_id)
    form = DisclosureForm(request.POST, current=_current(request, finding_id, MemberRole.REVIEWER).dates_shown)
    if form.submit(request, lambda: f"You {disclose(finding_id, by=request.user, **form.arguments()).summary}."):
        return redirect("disclosure", finding_id)
    return _render(request, finding_id, form)


@require_POST
def embargo(request: SignedInRequest, finding_id: int) -> HttpResponse:
    posted, lifting = request.POST.copy(), bool(request.POST.get("lift"))
    if lifting:
        posted["until"] = ""
    form = EmbargoForm(posted, current=_current(request, finding_id, MemberRole.APPROVER).embargo_shown)
    form.fields["until"].required = not lifting  # An empty date must not make it public.
    change = partial(set_embargo, finding_id, by=request.user, also=set(map(whole_number, posted.getlist("also"))))
    if form.submit(request, lambda: f"You {change(**form.arguments()).summary}."):
        return redirect("disclosure", finding_id)
    return _render(request, finding_id, form)


def _current(request: SignedInRequest, finding_id: int, needed: MemberRole) -> EditableDisclosure:
    access, finding = access_finding(request.user, finding_id)
    access.require(needed)
    return EditableDisclosure(finding)


def _render(request: SignedInRequest, finding_id: int, refused: EditForm | None = None) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    case, current = FindingCase(finding), EditableDisclosure(finding)
    dates, held = DisclosureForm(current=current.dates_shown), EmbargoForm(current=current.embargo_shown)
    if request.GET.get("proposed") and access.can_approve:
        dates.initial = {**dates.initial, **current.unpublished}
    context = {
        "access": access,
        "finding": finding,
        "title": advisory_text_of(case).title,
        "number": case.publication_number,
        "amends": current.publication,
        "unpublished": current.unpublished_words,
        "held_elsewhere": current.held_elsewhere(),
        "retracted": [publication.number for publication, _ in current.retracted_under_embargo()],
        "can_record": not finding.merged_into_id and (access.can_approve if current.publication else access.can_review),
        "disclosure": current.values,
        "dates": refused if isinstance(refused, DisclosureForm) else dates,
        "embargo": refused if isinstance(refused, EmbargoForm) else held,
        "events": case.effective(Action.DISCLOSURE),
    }
    return render(request, "publishing/disclosure.html", context, status=refused.status if refused else 200)


urlpatterns = [
    path("findings/<int:finding_id>/disclosure/", disclosure, name="disclosure"),
    path("findings/<int:finding_id>/embargo/", embargo, name="embargo"),
]
