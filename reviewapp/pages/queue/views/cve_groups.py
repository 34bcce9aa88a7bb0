from urllib.parse import urlsplit

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from findings.access import access_finding, members
from findings.queue import cve_groups
from findings.queue.rows import PAGE, rows_of
from findings.triage.workflow import allows
from findings.vocabulary import Action, MemberRole
from reviewapp.http import Request
from reviewapp.pages.queue.forms.filters import tidy_query
from reviewapp.pages.triage.forms.bulk import GROUP
from reviewapp.pages.triage.presenters.finding_page import GATES
from reviewapp.pages.triage.presenters.offered_actions import OFFERS
from verifier.vocabulary import Severity

_AT_ONCE = (Action.PROMOTE, Action.REJECT, Action.DOWNGRADE, Action.REOPEN, Action.ASSIGN)


def cve_group(request: Request, finding_id: int) -> HttpResponse:
    """A finding's group, in the shape of a finding, so that it stands beside the queue and takes the same keys."""
    access, leader = access_finding(request.user, finding_id)
    rows = rows_of(cve_groups.members(leader), PAGE)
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
            each for each in OFFERS if each.action in _AT_ONCE and allows(each.action, access.role, leader.state)
        ],
        "bulk_url": reverse("bulk", args=[] if shown_in.path == reverse("queue-of-all") else [access.project.slug]),
        "query": tidy_query(shown_in.query),
        "gates": GATES,
        "lower_severities": [each for each in reversed(Severity) if each.rank < rows[0].severity.rank],
        "people": members(access.project, MemberRole.TESTER),
    }
    return render(request, "queue/cve.html" if request.htmx else "queue/cve_page.html", context)


urlpatterns = [path(f"findings/{GROUP}<int:finding_id>/", cve_group, name="cve-group")]
