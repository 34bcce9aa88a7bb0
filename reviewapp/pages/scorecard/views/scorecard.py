from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from findings.access import ProjectAccess, access_project
from findings.errors import NotFound
from findings.scorecard.actions.recount import recount
from findings.scorecard.compute import compute_scorecard
from findings.scorecard.drilldown import drill_down, findings_by_id
from findings.scorecard.figures import Scorecard
from findings.scorecard.snapshots import current_scorecard
from findings.scorecard.sql_queries import ScorecardScope
from findings.scorecard.tool_stats import MIN_DECISIONS
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, whole_number
from reviewapp.pages.scorecard.presenters.charts import ScorecardCharts


def scorecard(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    card, job = current_scorecard(access.project)
    return _render(request, access, card, job=job)


def run_scorecard(request: SignedInRequest, slug: str, run_id: int) -> HttpResponse:
    access = access_project(request.user, slug)
    if not access.project.runs.filter(pk=run_id).exists():
        raise NotFound
    return _render(request, access, compute_scorecard(ScorecardScope(access.project.pk, (run_id,))), run_id=run_id)


def _render(request: SignedInRequest, access: ProjectAccess, card: Scorecard | None, **more: object) -> HttpResponse:
    behind = reverse("scorecard-findings", args=[access.project.slug])
    context = {"access": access, "card": card, "listing": behind, "fewest": MIN_DECISIONS, **more}
    if card:
        context["charts"] = ScorecardCharts(card, behind)
        context["tools"] = [(each, card.key and card.key.of(each.side)) for each in card.reviewers]
    return render(request, "scorecard/scorecard.html", context)


@require_POST
def count_again(request: SignedInRequest, slug: str) -> HttpResponse:
    recount(access_project(request.user, slug, MemberRole.REVIEWER).project, by=request.user)
    return redirect("scorecard", slug)


def counted_findings(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    query = {name: values for name, values in request.GET.lists() if name != "after"}
    found = drill_down(access.project.pk, query, whole_number(request.GET.get("after")))
    findings = findings_by_id(access.project.pk, [row.finding for row in found.page])
    rows = [(findings[row.finding], row.times) for row in found.page]
    return render(request, "scorecard/findings.html", {"access": access, "found": found, "rows": rows})


urlpatterns = [
    path("p/<slug:slug>/scorecard/", scorecard, name="scorecard"),
    path("p/<slug:slug>/scorecard/count/", count_again, name="scorecard-count"),
    path("p/<slug:slug>/scorecard/findings/", counted_findings, name="scorecard-findings"),
    path("p/<slug:slug>/scorecard/runs/<int:run_id>/", run_scorecard, name="scorecard-run"),
]
