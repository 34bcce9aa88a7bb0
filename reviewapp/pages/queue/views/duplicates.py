"""Merging findings that different tools reported on the same lines, and splitting them again."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import urlencode

from findings.access import access_finding, access_project
from findings.errors import NotFound, Refused
from findings.queue.duplicates import PAGE, DuplicatePair, unresolved_duplicates
from findings.queue.rows import rows_of
from findings.triage.actions.merge import merge
from findings.triage.actions.split import split
from findings.vocabulary import Action
from reviewapp.http import SignedInRequest, whole_number
from reviewapp.pages.triage.forms.decisions import DecisionForm
from reviewapp.pages.triage.views.decisions import decision_route
from verifier.text import storable


class MergeForm(DecisionForm):
    action, act = Action.MERGE, merge
    other = forms.IntegerField(label="The other finding")


class SplitForm(MergeForm):
    action, act = Action.SPLIT, split


def duplicates(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    if request.method == "POST":
        _merge_or_split(request, access.project.pk)
        return redirect(request.get_full_path())
    asked = request.GET
    after = DuplicatePair(
        storable(asked.get("path", "")), whole_number(asked.get("first")), whole_number(asked.get("second"))
    )
    found = unresolved_duplicates(access.project.pk, after)
    listed = access.project.findings.filter(pk__in=[pk for pair in found.pairs for pk in pair[1:]])
    rows = {row.id: row for row in rows_of(listed, 2 * PAGE)}
    context = {
        "access": access,
        "pairs": [(rows[first], rows[second]) for _, first, second in found.pairs],
        "more": urlencode(found.next._asdict()) if found.next else "",
        "later": after != DuplicatePair(),
    }
    return render(request, "queue/duplicates/list.html", context)


def _merge_or_split(request: SignedInRequest, project_id: int) -> None:
    """As on a finding's page, but the person stays on the list."""
    finding_id = whole_number(request.POST.get("finding"))
    if access_finding(request.user, finding_id)[1].project_id != project_id:
        raise NotFound
    if (kind := {"merge": MergeForm, "split": SplitForm}.get(request.POST.get("action", ""))) is None:
        raise Refused("Choose an action.")
    messages.success(request, f"#{finding_id}: you {kind(request.POST).perform(finding_id, request.user).summary}.")


urlpatterns = [
    path("p/<slug:slug>/duplicates/", duplicates, name="duplicates"),
    decision_route(MergeForm),
    decision_route(SplitForm),
]
