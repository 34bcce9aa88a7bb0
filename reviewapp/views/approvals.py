from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from findings.access import access_finding, access_project
from findings.advisory import digest_of_content, draft
from findings.case import Case
from findings.queries.queue import page
from findings.vocabulary import State
from reviewapp.forms.queue import read_cursor
from reviewapp.http import Request
from reviewapp.presenting.advisory import advisory_exhibits
from reviewapp.presenting.case import CasePage


def approvals(request: Request, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    promoted = access.project.findings.filter(state=State.PROMOTED, merged_into=None)
    listed = page(promoted, read_cursor(request.GET.get("after", "")))
    return render(request, "publications/approvals.html", {"access": access, "listed": listed})


def approve(request: Request, finding_id: int) -> HttpResponse:
    """Exactly what would be published, and what happened since the promotion."""
    access, finding = access_finding(request.user, finding_id)
    case = Case(finding)
    advisory = draft(case)
    context = {
        "access": access,
        "finding": finding,
        "page": CasePage(case, access),
        "advisory": advisory,
        "exhibits": advisory_exhibits(finding.project_id, advisory),
        "seen": digest_of_content(advisory),
        "promotion": case.promotion,
        "since": case.since(case.promotion) if case.promotion else [],
    }
    return render(request, "publications/approve.html", context)


urlpatterns = [
    path("p/<slug:slug>/approvals/", approvals, name="approvals"),
    path("findings/<int:finding_id>/approve/", approve, name="approve"),
]
