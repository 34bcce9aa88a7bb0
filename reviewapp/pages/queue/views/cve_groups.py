"""The page for deciding at once on all findings that share a CVE."""

from urllib.parse import urlsplit

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from findings.access import access_finding, project_members
from findings.queue import cve_groups
from findings.queue.rows import PAGE, rows_of
from findings.screen_words import REJECTION_CATEGORIES
from findings.triage.workflow import allows
from findings.vocabulary import Action, MemberRole
from reviewapp.http import SignedInRequest
from reviewapp.pages.queue.forms.filters import normalise_query
from reviewapp.pages.triage.forms.bulk import CVE_GROUP_PREFIX
from reviewapp.pages.triage.presenters.offered_actions import ALL_ACTIONS
from verifier.vocabulary import Severity

_GROUP_ACTIONS = (Action.PROMOTE, Action.REJECT, Action.DOWNGRADE, Action.REOPEN, Action.ASSIGN)


def cve_group(request: SignedInRequest, finding_id: int) -> HttpResponse:
    """Laid out like a finding's page, so that it fits the queue's side pane and takes the same shortcuts."""
    access, leader = access_finding(request.user, finding_id)
    rows = rows_of(cve_groups.group_members(leader), PAGE)
    if (group := next(iter(cve_groups.groups_of(rows[:1]).values()), None)) is None:
        return redirect("finding", finding_id)
    shown_in = urlsplit(request.htmx.current_url or "")
    context = {
        "access": access,
        "leader": leader,
        "claim": leader.track.anchoring.discovery,
        "group": group,
        "rows": rows,
        "in_pane": bool(request.htmx),
        "offers": [
            each for each in ALL_ACTIONS if each.action in _GROUP_ACTIONS and allows(each.action, access.role, leader)
        ],
        "bulk_url": reverse("bulk", args=[] if shown_in.path == reverse("queue-of-all") else [access.project.slug]),
        "query": normalise_query(shown_in.query),
        "gates": REJECTION_CATEGORIES,
        "lower_severities": [each for each in reversed(Severity) if each.rank < rows[0].severity.rank],
        "people": project_members(access.project, MemberRole.TESTER),
    }
    return render(request, "queue/cve.html" if request.htmx else "queue/cve_page.html", context)


urlpatterns = [path(f"findings/{CVE_GROUP_PREFIX}<int:finding_id>/", cve_group, name="cve-group")]
