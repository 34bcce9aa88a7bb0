"""The queue by package, revoking a secret, and testing an endpoint."""

from contextlib import suppress

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.access import access_finding, access_project
from findings.evidence.case import FindingCase
from findings.ledger.event_data import AskData
from findings.source.search import search
from findings.subjects.actions.revoke import record_revocation
from findings.subjects.upgrades import package_groups
from findings.unknowns.actions.ask import ask
from findings.vocabulary import Action, MemberRole
from reviewapp.http import SignedInRequest
from reviewapp.pages.source.presenters.source_page import NoSource, SourcePage
from reviewapp.pages.triage.forms.decisions import DecisionForm
from reviewapp.pages.triage.views.decisions import decision_route
from reviewapp.pages.unknowns.views.detail import get_unknown_detail
from verifier.packages.imports import import_search
from verifier.report import Package
from verifier.sources.patterns import TextPattern, path_filter

_IMPORTS_SHOWN = 5


class RevokeForm(DecisionForm):
    action, act = Action.REVOKE, record_revocation
    take_back = forms.BooleanField(required=False)


class RequestTestForm(DecisionForm):
    action, act = Action.ASK, ask


def packages(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    return render(request, "subjects/packages.html", {"access": access, "listing": package_groups(access.project.pk)})


def imports(request: SignedInRequest, finding_id: int) -> HttpResponse:
    """Where the latest source imports a finding's package. The finding's page loads this after it."""
    access, finding = access_finding(request.user, finding_id)
    slug, about = access.require(MemberRole.TESTER).project.slug, FindingCase(finding).details
    wanted, index = import_search(about) if isinstance(about, Package) else None, None
    with suppress(NoSource):
        index = SourcePage.requested(request, slug).wanted.ready if wanted else None
    context: dict[str, object] = {"slug": slug, "wanted": wanted}
    if wanted and index:
        pattern = TextPattern(wanted.pattern, regex=True, ignore_case=True)
        context["matches"] = search(index, pattern, path_filter(wanted.paths), limit=_IMPORTS_SHOWN)
    return render(request, "subjects/imports.html", context)


@require_POST
def request_test(request: SignedInRequest, finding_id: int) -> HttpResponse:
    """Asks for a runtime test, and goes on to its probes, which begin with the scanner's request."""
    slug = access_finding(request.user, finding_id)[0].require(MemberRole.REVIEWER).project.slug
    event = RequestTestForm(request.POST).perform(finding_id, request.user)
    messages.success(request, f"You {event.summary}.")
    test = get_unknown_detail(request, slug, AskData.of(event).unknown)
    return redirect("test" if test.why_cannot_test else "write-probes", slug, test.unknown.pk)


urlpatterns = [
    path("p/<slug:slug>/packages/", packages, name="packages"),
    path("findings/<int:finding_id>/test-request/", request_test, name="test-request"),
    path("findings/<int:finding_id>/imports/", imports, name="package-imports"),
    decision_route(RevokeForm),
]
