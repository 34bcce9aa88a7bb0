"""An analyst's own finding: pick lines in a run's source, then say what they show."""

from typing import TypedDict

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import urlencode

from findings.access import ProjectAccess, access_project
from findings.errors import NotFound, Refused
from findings.models import Run, Unknown
from findings.source.file_lists import files_of
from findings.triage.actions.add_exhibit import picked_quote
from findings.unknowns.actions.add_manual_finding import PickedLines, add_manual_finding, picked_files
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, http_status, posted_values, whole_number
from reviewapp.pages.components.highlight import CodeLine, highlight
from reviewapp.pages.source.presenters.file_window import MAX_LINE_CHARACTERS, file_window
from reviewapp.pages.source.tray import Tray
from reviewapp.pages.unknowns.forms.manual_finding import ManualFindingForm, pick_parameter, read_picks
from verifier.errors import BadInput
from verifier.report import Lines
from verifier.sources import PinnedFile
from verifier.sources.places import lines_of
from verifier.text import shorten
from verifier.vocabulary import Role, Severity

_MAX_LISTED_FILES = 100


class PicksContext(TypedDict):
    picked: list[tuple[PickedLines, list[CodeLine], str]]  # Each with its lines, and the query that removes it.
    picks: list[str]
    picks_query: str
    message: str


class FilesContext(TypedDict):
    files: list[PinnedFile]
    total: int
    named: set[str]  # The paths that the unknown mentions.


def start_manual_finding(request: SignedInRequest, slug: str) -> HttpResponse:
    """Redirects to the source of the unknown's own run, or else of the project's latest run."""
    access = access_project(request.user, slug, MemberRole.REVIEWER)
    unknown, pinned = _requested_unknown(request, access), access.project.runs.filter(source__isnull=False)
    run = pinned.filter(pk=unknown.run_id or 0).first() if unknown else None
    if (run := run or pinned.order_by("branch", "-scanned_at", "-id").first()) is None:
        raise Refused("No run of this project came with source, so there are no lines to pick. Import one with source.")
    return redirect(f"/p/{slug}/runs/{run.pk}/file/?{_query(unknown, [])}")


@transaction.non_atomic_requests  # An import holds its project's lock until after its commit.
def manual_finding_page(request: SignedInRequest, slug: str, run_id: int) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.REVIEWER)
    if (run := access.project.runs.select_related("source", "project").filter(pk=run_id).first()) is None:
        raise NotFound
    if run.source is None:
        raise Refused(f"Run {run.pk} came without source, so there are no lines to pick.")
    unknown, picks, status = _requested_unknown(request, access), read_picks(request.GET), 200
    message = ""
    if request.method == "POST":
        try:
            claim, seen = ManualFindingForm(request.POST).claim(), request.POST.get("seen", "")
            finding = add_manual_finding(access, run, claim, picks, unknown.pk if unknown else None, seen=seen)
        except BadInput as refusal:
            message, status = str(refusal), http_status(refusal)
        else:
            Tray(request, access.project).remove(picks)
            messages.success(request, f"You filed finding #{finding.pk}.")
            return redirect("finding", finding.pk)
    elif request.GET.get("path") and "start_line" not in request.GET:
        return _render_line_picker(request, access, run, unknown, picks)
    context = {
        "access": access,
        "run": run,
        "unknown": unknown,
        "posted": posted_values(request),
        "severities": list(reversed(Severity)),
        **_picks_context(run, unknown, picks, message),
        **_files_context(request, run, unknown),
    }
    return render(request, "unknowns/manual_finding.html", context, status=status)


def _render_line_picker(
    request: SignedInRequest, access: ProjectAccess, run: Run, unknown: Unknown | None, picks: list[PickedLines]
) -> HttpResponse:
    wanted = str(request.GET["path"])
    sha256, text = picked_files(run, [PickedLines(Role.SINK, wanted, Lines(1, 1))])[wanted]
    cited = [pick.lines for pick in picks if pick.path == wanted]
    window = file_window(wanted, sha256, lines_of(text.redacted_bytes), whole_number(request.GET.get("line"), 1), cited)
    picks_query = _query(unknown, picks)
    context = {
        "access": access,
        "unknown": unknown,
        "picks": list(map(pick_parameter, picks)),
        "picks_query": picks_query,
        "window": window,
        "path": wanted,
        "query": "&".join(filter(None, [picks_query, urlencode({"path": wanted})])),
        "roles": list(Role),
    }
    return render(request, "unknowns/line_picker.html", context)


def _picks_context(run: Run, unknown: Unknown | None, picks: list[PickedLines], message: str) -> PicksContext:
    """Drops a pick that cannot serve as evidence, and sets a message that says why."""
    texts, good = picked_files(run, picks), {}
    for pick in picks:
        text = texts[pick.path][1]
        try:
            lines = picked_quote(text, pick.path, pick.lines)[1]
        except Refused as refusal:
            message = str(refusal)
        else:
            masked = [shorten(line, MAX_LINE_CHARACTERS) for line in text.redacted_lines[lines.start - 1 : lines.end]]
            good[pick] = highlight(pick.path, masked, lines.start, [lines])
    rows = [(pick, code, _query(unknown, [each for each in good if each != pick])) for pick, code in good.items()]
    return {
        "picked": rows,
        "picks": list(map(pick_parameter, good)),
        "picks_query": _query(unknown, list(good)),
        "message": message,
    }


def _files_context(request: SignedInRequest, run: Run, unknown: Unknown | None) -> FilesContext:
    """The run's files that match the search. Those that the unknown mentions come first."""
    assert run.source
    words, named = request.GET.get("q", "").lower().split(), {unknown.path, *unknown.hints} if unknown else set()
    found = [each for each in files_of(run.source) if all(word in each.path.lower() for word in words)]
    found.sort(key=lambda each: each.path not in named)
    return {"files": found[:_MAX_LISTED_FILES], "total": len(found), "named": named}


def _requested_unknown(request: SignedInRequest, access: ProjectAccess) -> Unknown | None:
    if not (unknown_id := whole_number(request.GET.get("unknown"))):
        return None
    if (unknown := access.project.unknowns.filter(pk=unknown_id).first()) is None:
        raise NotFound
    return unknown


def _query(unknown: Unknown | None, picks: list[PickedLines]) -> str:
    return urlencode(
        [*([("unknown", str(unknown.pk))] if unknown else []), *(("pick", pick_parameter(each)) for each in picks)]
    )


urlpatterns = [
    path("p/<slug:slug>/file/", start_manual_finding, name="start-filing"),
    path("p/<slug:slug>/runs/<int:run_id>/file/", manual_finding_page, name="file-finding"),
]
