from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from findings.access import access_project
from findings.advisory import from_content
from findings.errors import NotFound
from findings.models import Correction
from findings.vocabulary import CorrectionKind, State
from reviewapp.http import Request, whole_number
from reviewapp.presenting.advisory import advisory_exhibits

_PAGE = 50


def publications(request: Request, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    retraction = Correction.objects.filter(publication=OuterRef("pk"), kind=CorrectionKind.RETRACTION)
    listed = access.project.publications.annotate(retracted=Exists(retraction)).select_related("by").order_by("-number")
    if before := whole_number(request.GET.get("before")):
        listed = listed.filter(number__lt=before)
    rows = list(listed[: _PAGE + 1])
    context = {"access": access, "publications": rows[:_PAGE], "before": rows[-2].number if len(rows) > _PAGE else None}
    return render(request, "publications/list.html", context)


def publication(request: Request, slug: str, number: int) -> HttpResponse:
    access = access_project(request.user, slug)
    if (found := access.project.publications.select_related("finding").filter(number=number).first()) is None:
        raise NotFound
    advisory, corrections = (
        from_content(found.content),
        list(found.corrections.select_related("by").order_by("-number")),
    )
    retracted = any(correction.kind == CorrectionKind.RETRACTION for correction in corrections)
    context = {
        "access": access,
        "publication": found,
        "advisory": advisory,
        "exhibits": advisory_exhibits(found.project_id, advisory),
        "corrections": corrections,
        "disputed": found.finding.state == State.DISPUTED and not retracted,
    }
    return render(request, "publications/publication.html", context)


urlpatterns = [
    path("p/<slug:slug>/publications/", publications, name="publications"),
    path("p/<slug:slug>/publications/<int:number>/", publication, name="publication"),
]
