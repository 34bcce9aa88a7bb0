"""Merging at once the duplicates that two rules report. The page shows what each merge would do."""

from typing import NamedTuple

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from findings.access import ProjectAccess, access_project
from findings.errors import NotFound, Refused
from findings.merging.actions.merge import merge
from findings.merging.suggested_merges import suggested_merges
from findings.models import Event
from findings.queue.duplicates import RulePair, unresolved_duplicates
from findings.queue.rows import rows_of
from findings.triage.actions.bulk import in_bulk
from findings.user_text import check_length
from findings.vocabulary import Action, MemberRole
from reviewapp.http import SignedInRequest, whole_number
from reviewapp.pages.merging.views.pairs import read_cursor
from reviewapp.pages.triage.presenters.bulk_outcome import bulk_context, outcome_response

MAX_PAIRS = 100  # On one page, and in one post.


class TickedPair(NamedTuple):
    version: int  # Of the finding that is merged.
    kept: int
    seen: str  # The digest of the plan.


@transaction.non_atomic_requests  # Each merge commits alone, as in any bulk action.
def merge_by_rule(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.REVIEWER)
    if request.method == "POST":
        return _merge_ticked(request, access)
    rules = RulePair(*(request.GET.get(name, "") for name in RulePair._fields))
    pairs = unresolved_duplicates(access.project.pk, read_cursor(request.GET)).of_rules(rules)
    suggestions = suggested_merges(pairs[:MAX_PAIRS])
    listed = access.project.findings.filter(pk__in=[each.kept.pk for each in suggestions])
    rows = {row.id: row for row in rows_of(listed, MAX_PAIRS)}
    context = {
        "access": access,
        "rules": rules,
        "suggestions": [(each, rows[each.kept.pk]) for each in suggestions],
        "unlisted": len(pairs) - len(suggestions),
    }
    return render(request, "merging/by_rule.html", context)


def _merge_ticked(request: SignedInRequest, access: ProjectAccess) -> HttpResponse:
    ticked, reason = _read_pairs(request.POST.getlist("pair")), request.POST.get("reason", "")
    check_length(reason)
    own = set(access.project.findings.filter(pk__in=ticked).values_list("pk", flat=True))

    def act(finding_id: int, version: int) -> Event:
        if finding_id not in own:
            raise NotFound
        pair = ticked[finding_id]
        return merge(finding_id, by=request.user, version=version, other=pair.kept, reason=reason, seen=pair.seen)

    outcome = in_bulk({finding_id: pair.version for finding_id, pair in ticked.items()}, act)
    context = bulk_context(access, Action.MERGE, "", reason)
    context["back"] = reverse("duplicates", args=[access.project.slug])
    return outcome_response(request, context, outcome, [access])


def _read_pairs(values: list[str]) -> dict[int, TickedPair]:
    """By the finding that is merged. Each value is `MERGED:VERSION:KEPT:DIGEST`."""
    if not 0 < len(values) <= MAX_PAIRS:
        raise Refused(f"Select from 1 to {MAX_PAIRS} pairs.")
    ticked: dict[int, TickedPair] = {}
    for value in values:
        merged, version, kept, seen = [*value.split(":"), "", "", ""][:4]
        if whole_number(merged) in ticked:
            raise Refused(f"#{whole_number(merged)} can be merged into only one finding. Select one of its pairs.")
        ticked[whole_number(merged)] = TickedPair(whole_number(version), whole_number(kept), seen)
    return ticked


urlpatterns = [path("p/<slug:slug>/duplicates/by-rule/", merge_by_rule, name="merge-by-rule")]
