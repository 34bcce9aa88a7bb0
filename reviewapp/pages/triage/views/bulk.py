"""Bulk actions: at once for a few findings, as a job for many. Either way each refusal is listed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple, NotRequired, TypedDict

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh
from msgspec import convert

from findings.access import ProjectAccess, access_project, accessible_projects
from findings.errors import NotFound, Refused
from findings.models import Finding, Job
from findings.queue.rows import QueueRow, rows_of
from findings.triage.actions.bulk import BULK_LIMIT, BulkArguments, BulkResult, bulk_action, in_background, in_bulk
from findings.triage.workflow import TRANSITIONS
from findings.vocabulary import Action, JobState
from reviewapp.http import SignedInRequest, whole_number
from reviewapp.pages.queue.forms.filters import normalise_query
from reviewapp.pages.queue.presenters.queue import queue_url
from reviewapp.pages.triage.forms.bulk import BulkSelection, read_action, read_fields, read_selection

MAX_WITHOUT_JOB = 250  # More findings than this go to a worker, if they are of one project.


class UndoField(NamedTuple):
    """The hidden field that tells the undo form which bulk action to take back."""

    name: str
    value: int


class BulkContext(TypedDict):
    """What `queue/bulk_outcome.html` and `queue/bulk_done.html` show."""

    access: ProjectAccess | None
    action: Action
    query: str
    back: str
    reason: str
    done: NotRequired[int]
    undo: NotRequired[UndoField]


class RefusalsContext(TypedDict):
    refused: int
    unlisted: int
    refusals: list[tuple[str, list[tuple[int, QueueRow | None]]]]  # Each reason, with its findings' ids and rows.


@transaction.non_atomic_requests  # Each finding commits alone, so that none stays locked for the others.
@require_POST
def bulk(request: SignedInRequest, slug: str = "") -> HttpResponse:
    access = access_project(request.user, slug) if slug else None
    accesses = [access] if access else accessible_projects(request.user)
    action = read_action(request.POST)
    if access:
        access.require(TRANSITIONS[action].role)
    context = _context(access, action, request.POST.get("query", ""), request.POST.get("reason", ""))
    try:
        fields, selection = read_fields(action, request.POST), _selection(request, action, accesses)
        if len(selection.versions) > MAX_WITHOUT_JOB and len(selection.project_ids) == 1 and not selection.refused:
            holder = next(each for each in accesses if each.project.pk in selection.project_ids)
            project = holder.require(TRANSITIONS[action].role).project
            job = in_background(project, selection.versions, action, request.user, fields)
            return redirect(f"{reverse('bulk-job', args=[project.slug, job.pk])}?{context['query']}")
        if len(selection.versions) > BULK_LIMIT and selection.refused:
            raise Refused(f"Nothing was decided. {next(iter(selection.refused.values()))}")
        outcome = in_bulk(selection.versions, bulk_action(action, request.user, fields))
    except Refused as refusal:
        return render(request, "queue/bulk_outcome.html", {**context, "problem": str(refusal)}, status=400)
    context["done"] = len(outcome.done)
    if action is not Action.UNDO and (made := [(e.finding_id, e.version) for e in outcome.done if e.version]):
        context["undo"] = UndoField("last", outcome.done[0].pk)
        request.session["last_bulk"] = {"event": outcome.done[0].pk, "done": made}
    if refused := selection.refused | outcome.refused:
        return render(request, "queue/bulk_outcome.html", {**context, **_refusals(refused, accesses)})
    messages.success(request, render_to_string("queue/bulk_done.html", context, request))
    return redirect(context["back"])


def bulk_job(request: SignedInRequest, slug: str, job_id: int) -> HttpResponse:
    access = access_project(request.user, slug)
    job = _get_own_job(access, job_id)
    if job.state != JobState.DONE:
        template = "queue/bulk_progress.html" if request.htmx else "queue/bulk_job.html"
        return render(request, template, {"access": access, "job": job})
    if request.htmx:
        return HttpResponseClientRefresh()
    given, result = convert(job.arguments, BulkArguments), convert(job.result, BulkResult)
    action, done = result.action, result.done
    context = _context(access, action, request.GET.urlencode(), given.fields.get("reason", ""))
    if done and action is not Action.UNDO and TRANSITIONS[action].decides:
        context["undo"] = UndoField("job", job.pk)
    context["done"] = len(done)
    return render(request, "queue/bulk_outcome.html", {**context, **_refusals(dict(result.refused), [access])})


def _context(access: ProjectAccess | None, action: Action, query: str, reason: str) -> BulkContext:
    query = normalise_query(query)
    back = queue_url(access.project if access else None, query)
    return {"access": access, "action": action, "query": query, "back": back, "reason": reason}


def _selection(request: SignedInRequest, action: Action, accesses: Sequence[ProjectAccess]) -> BulkSelection:
    """What was ticked, or for an undo what an earlier bulk action decided."""
    project_ids = [access.project.pk for access in accesses]
    if action is Action.UNDO and "job" in request.POST and accesses:
        job = _get_own_job(accesses[0], whole_number(request.POST.get("job")))
        done = convert(job.result, BulkResult).done if job.result else []
        return BulkSelection({pk: version or 0 for pk, version in done}, project_ids={job.project_id})
    if action is Action.UNDO and "last" in request.POST:
        last = request.session.get("last_bulk", {})
        if last.get("event") != whole_number(request.POST.get("last")):
            raise Refused("Only your latest bulk action can be undone as a whole. Each finding has its own undo.")
        return read_selection([f"{pk}:{version}" for pk, version in last["done"]], project_ids)
    return read_selection(request.POST.getlist("finding"), project_ids)


def _get_own_job(access: ProjectAccess, job_id: int) -> Job:
    jobs = access.project.jobs.filter(pk=job_id, kind="decide_many", by=access.user).defer("arguments")
    if (job := jobs.first()) is None:
        raise NotFound
    return job


def _refusals(refused: Mapping[int, str], accesses: Sequence[ProjectAccess]) -> RefusalsContext:
    """Lists only the first refusals, grouped by reason."""
    listed = dict(islice(refused.items(), BULK_LIMIT))
    own = Finding.objects.filter(project__in=[access.project.pk for access in accesses], pk__in=listed)
    rows, by_reason = {row.id: row for row in rows_of(own, BULK_LIMIT)}, defaultdict(list)
    for finding_id, why in listed.items():
        by_reason[why].append((finding_id, rows.get(finding_id)))
    return {"refused": len(refused), "unlisted": len(refused) - len(listed), "refusals": list(by_reason.items())}


urlpatterns = [
    path("p/<slug:slug>/bulk/", bulk, name="bulk"),
    path("queue/bulk/", bulk, name="bulk"),
    path("p/<slug:slug>/bulk/<int:job_id>/", bulk_job, name="bulk-job"),
]
