"""What a person sees after a bulk action: how many were done, what was skipped and why, and one undo."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple, NotRequired, TypedDict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from findings.access import ProjectAccess
from findings.models import Finding
from findings.queue.rows import QueueRow, rows_of
from findings.triage.actions.bulk import BULK_LIMIT, BulkOutcome
from findings.vocabulary import Action
from reviewapp.pages.queue.forms.filters import normalise_query
from reviewapp.pages.queue.presenters.queue import queue_url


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


def bulk_context(access: ProjectAccess | None, action: Action, query: str, reason: str) -> BulkContext:
    query = normalise_query(query)
    back = queue_url(access.project if access else None, query)
    return {"access": access, "action": action, "query": query, "back": back, "reason": reason}


def outcome_response(
    request: HttpRequest, context: BulkContext, outcome: BulkOutcome, accesses: Sequence[ProjectAccess]
) -> HttpResponse:
    context["done"] = len(outcome.done)
    if context["action"] is not Action.UNDO and (
        made := [(e.finding_id, e.version) for e in outcome.done if e.version]
    ):
        context["undo"] = UndoField("last", outcome.done[0].pk)
        request.session["last_bulk"] = {"event": outcome.done[0].pk, "done": made}
    if outcome.refused:
        return render(request, "queue/bulk_outcome.html", {**context, **refusals_context(outcome.refused, accesses)})
    messages.success(request, render_to_string("queue/bulk_done.html", context, request))
    return redirect(context["back"])


def refusals_context(refused: Mapping[int, str], accesses: Sequence[ProjectAccess]) -> RefusalsContext:
    """Lists only the first refusals, grouped by reason."""
    listed = dict(islice(refused.items(), BULK_LIMIT))
    own = Finding.objects.filter(project__in=[access.project.pk for access in accesses], pk__in=listed)
    rows, by_reason = {row.id: row for row in rows_of(own, BULK_LIMIT)}, defaultdict(list)
    for finding_id, why in listed.items():
        by_reason[why].append((finding_id, rows.get(finding_id)))
    return {"refused": len(refused), "unlisted": len(refused) - len(listed), "refusals": list(by_reason.items())}
