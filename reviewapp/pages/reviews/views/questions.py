"""The questions that a run put to a model."""

from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from findings.access import LARGEST_ID, access_project
from findings.errors import NotFound
from findings.models import Run
from findings.reviews.question_log import record_of
from reviewapp.http import SignedInRequest, whole_number

_PAGE_SIZE = 100


def questions_page(request: SignedInRequest, slug: str, run_id: int) -> HttpResponse:
    access = access_project(request.user, slug)
    runs = Run.with_set_aside.filter(project=access.project).defer("files")
    if (run := runs.filter(pk=min(run_id, LARGEST_ID)).first()) is None:
        raise NotFound
    chosen = {name: request.GET[name] for name in ("kind", "outcome") if request.GET.get(name)}
    rows = list(
        run.questions.filter(id__gt=whole_number(request.GET.get("after")), **chosen).order_by("id")[: _PAGE_SIZE + 1]
    )
    context = {
        "access": access,
        "run": run,
        "chosen": chosen,
        "records": [record_of(question) for question in rows[:_PAGE_SIZE]],
        "later": urlencode(chosen | {"after": str(rows[-2].pk)}) if len(rows) > _PAGE_SIZE else "",
    }
    return render(request, "reviews/questions.html", context)


urlpatterns = [path("p/<slug:slug>/runs/<int:run_id>/questions/", questions_page, name="questions")]
