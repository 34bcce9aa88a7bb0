"""Merging findings that different tools reported on the same lines, and splitting them again."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import urlencode
from django_htmx.http import HttpResponseClientRedirect

from findings.access import access_finding, access_project
from findings.errors import NotFound, Refused
from findings.evidence.case import FindingCase
from findings.merging.actions.merge import merge
from findings.merging.actions.split import split
from findings.merging.plan import MergePlan
from findings.queue.duplicates import PAGE, DuplicatePair, unresolved_duplicates
from findings.queue.rows import rows_of
from findings.triage.locked_finding import require_allowed
from findings.triage.workflow import allows
from findings.vocabulary import Action, MemberRole
from reviewapp.http import SignedInRequest, http_status, whole_number
from reviewapp.pages.triage.forms.decisions import DecisionForm
from reviewapp.pages.triage.views.decisions import decided_response, decision_route
from verifier.text import storable


class SplitForm(DecisionForm):
    action, act = Action.SPLIT, split
    other = forms.IntegerField(label="The other finding")


class MergeForm(SplitForm):
    action, act = Action.MERGE, merge
    seen = forms.CharField(required=False)


def merge_page(request: SignedInRequest, finding_id: int) -> HttpResponse:
    """A merge without conflicts is one click. Any other comes here first."""
    if request.method != "POST":
        return _render_plan(request, finding_id, whole_number(request.GET.get("other")))
    try:
        return decided_response(request, MergeForm(request.POST).perform(finding_id, request.user))
    except Refused as refusal:
        return _refused_merge(request, finding_id, refusal)


def _refused_merge(request: SignedInRequest, finding_id: int, refusal: Refused) -> HttpResponse:
    other, (access, _) = whole_number(request.POST.get("other")), access_finding(request.user, finding_id)
    access.require(MemberRole.REVIEWER)
    if other == finding_id or not access.project.findings.filter(pk=other).exists():
        raise refusal
    if request.htmx:  # It is a whole page, so it is not swapped into the queue's pane.
        return HttpResponseClientRedirect(f"{request.path}?other={other}")
    return _render_plan(request, finding_id, other, refusal)


def _render_plan(request: SignedInRequest, finding_id: int, other: int, refusal: Refused | None = None) -> HttpResponse:
    (access, merged), (_, kept) = access_finding(request.user, finding_id), access_finding(request.user, other)
    if kept.project_id != merged.project_id or kept == merged:
        raise NotFound
    access.require(MemberRole.REVIEWER)
    status, plan = http_status(refusal) if refusal else 200, None
    cases = FindingCase(merged), FindingCase(kept)
    try:
        require_allowed(Action.MERGE, merged)
        plan = MergePlan(*cases)
    except Refused as impossible:
        refusal = impossible
    context = {"access": access, "merged": merged, "kept": kept, "cases": cases, "plan": plan, "refusal": refusal}
    reversible = allows(Action.MERGE, access.role, kept) and not merged.merged_into_id
    return render(request, "merging/merge.html", context | {"reversible": reversible}, status=status)


def read_cursor(asked: QueryDict) -> DuplicatePair:
    return DuplicatePair(
        storable(asked.get("path", "")), whole_number(asked.get("first")), whole_number(asked.get("second"))
    )


def duplicates(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    if request.method == "POST":
        return _merge_or_split(request, access.project.pk)
    after = read_cursor(request.GET)
    found = unresolved_duplicates(access.project.pk, after)
    listed = access.project.findings.filter(pk__in=[pk for pair in found.pairs for pk in pair[1:]])
    rows = {row.id: row for row in rows_of(listed, 2 * PAGE)}
    context = {
        "access": access,
        "pairs": [(rows[first], rows[second]) for _, first, second in found.pairs],
        "more": urlencode(found.next._asdict()) if found.next else "",
        "by_rule": [(rules, pairs, urlencode(rules._asdict() | after._asdict())) for rules, pairs in found.by_rule],
        "later": after != DuplicatePair(),
    }
    return render(request, "merging/duplicates.html", context)


def _merge_or_split(request: SignedInRequest, project_id: int) -> HttpResponse:
    """As on a finding's page, but the person stays on the list."""
    finding_id = whole_number(request.POST.get("finding"))
    if access_finding(request.user, finding_id)[1].project_id != project_id:
        raise NotFound
    if (kind := {"merge": MergeForm, "split": SplitForm}.get(request.POST.get("action", ""))) is None:
        raise Refused("Choose an action.")
    try:
        event = kind(request.POST).perform(finding_id, request.user)
    except Refused as refusal:
        if kind is MergeForm:
            return _refused_merge(request, finding_id, refusal)
        raise
    messages.success(request, f"#{finding_id}: you {event.summary}.")
    return redirect(request.get_full_path())


urlpatterns = [
    path("p/<slug:slug>/duplicates/", duplicates, name="duplicates"),
    path("findings/<int:finding_id>/merge/", merge_page, name="decide-merge"),
    decision_route(SplitForm),
]
