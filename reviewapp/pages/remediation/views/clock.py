"""One finding's clock."""

from collections.abc import Callable

from django.contrib import messages
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from findings.access import access_finding
from findings.errors import Refused
from findings.evidence.case import FindingCase
from findings.remediation.actions.accept_risk import accept_risk
from findings.remediation.actions.plan_fix import plan_fix
from findings.remediation.actions.record_fix import record_fix
from findings.remediation.actions.restart_clock import restart_clock
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, http_status, whole_number
from reviewapp.pages.remediation.presenters.clock import FORMS, ClockPage


def clock(
    request: SignedInRequest, finding_id: int, refused: dict[str, Form] | None = None, status: int = 200
) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    case = FindingCase(finding)
    page = ClockPage(case, access, refused or {}, whole_number(request.GET.get("proposal")), stale=status == 409)
    context = {"access": access, "finding": finding, "case": case, "page": page, "clock": page.clock}
    return render(request, "remediation/clock.html", context, status=status)


def clock_route(name: str, action: Callable[..., str], role: MemberRole = MemberRole.TESTER) -> URLPattern:
    @require_POST
    def submit(request: SignedInRequest, finding_id: int) -> HttpResponse:
        access_finding(request.user, finding_id)[0].require(role)
        form = FORMS[name](request.POST)
        if not form.is_valid():
            return clock(request, finding_id, {name: form}, 400)
        try:
            version = whole_number(request.POST.get("version"))
            messages.success(
                request, f"You {action(finding_id, by=request.user, version=version, **form.cleaned_data)}."
            )
        except Refused as refusal:
            form.add_error(None, str(refusal))
            return clock(request, finding_id, {name: form}, http_status(refusal))
        return redirect("clock", finding_id)

    return path(f"findings/<int:finding_id>/remediation/{name}/", submit, name=f"clock-{name}")


urlpatterns = [
    path("findings/<int:finding_id>/remediation/", clock, name="clock"),
    clock_route("plan", plan_fix),
    clock_route("fixed", record_fix),
    clock_route("accept", accept_risk, MemberRole.APPROVER),
    clock_route("restart", restart_clock),
]
