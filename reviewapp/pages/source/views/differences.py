"""The difference between two pinned sources."""

from collections import Counter

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from findings.models import Run
from findings.source.differences import changed_files
from findings.source.index.entries import FileStatus
from findings.source.latest import pinned_lately
from reviewapp.http import SignedInRequest
from reviewapp.pages.source.presenters.differences import shown_changes
from reviewapp.pages.source.presenters.source_page import SourcePage, run_with_source

_FILES_PER_PAGE = 20
_ROWS_IN_A_LIST, _ROWS_ALONE = 300, 5000


def changes(request: SignedInRequest, slug: str) -> HttpResponse:
    """From the source of `?from=`, or else the one before, to that of the page."""
    page = SourcePage.requested(request, slug)
    project, runs = page.access.project, pinned_lately(page.access.project)
    base = run_with_source(page.access, request.GET["from"]) if "from" in request.GET else _earlier(page.run, runs)
    choices = sorted({*runs, page.run, base or page.run}, key=lambda run: (run.scanned_at, run.pk), reverse=True)
    context = page.context | {"base": base, "choices": choices}
    if base is None:
        return render(request, "source/changes.html", context)
    earlier = SourcePage(request, page.access, base)
    if not (page.wanted.ready and earlier.wanted.ready):
        waiting = earlier if page.wanted.ready else page
        waiting.kept = "run", waiting.run.pk
        return render(request, "source/changes.html", context | {"waiting": waiting})
    trees = [page.wanted.ready.tree.by_path, earlier.wanted.ready.tree.by_path]
    changed = changed_files(earlier.pinned, page.pinned)
    files = [
        file
        for file in changed
        if not any(file.path in tree and tree[file.path].entry.status is FileStatus.PRIVATE for tree in trees)
    ]
    context |= {"counts": sorted(Counter(file.change for file in files).items()), "private": len(changed) - len(files)}
    if page.path:
        files = [file for file in files if file.path == page.path]
    cited = set(
        project.findings.filter(path__in=[file.path for file in files]).values_list("path", flat=True).distinct()
    )
    listed = Paginator(sorted(files, key=lambda file: file.path not in cited), _FILES_PER_PAGE).get_page(
        request.GET.get("page")
    )
    shown = shown_changes(
        project, earlier.pinned, page.pinned, list(listed), _ROWS_ALONE if page.path else _ROWS_IN_A_LIST
    )
    touched = list({each.finding.pk: each for change in shown for each in change.touched}.values())
    return render(request, "source/changes.html", context | {"listed": listed, "changes": shown, "touched": touched})


def _earlier(run: Run, runs: list[Run]) -> Run | None:
    """The main branch's source before it. For a branch, the main branch's latest before it."""
    earlier = (each for each in runs if not each.branch and (each.scanned_at, each.pk) < (run.scanned_at, run.pk))
    others = [each for each in earlier if each.source and run.source and each.source.digest != run.source.digest]
    return next((each for each in others if each.scope == run.scope), others[0] if others else None)


urlpatterns = [path("p/<slug:slug>/source/changes/", changes, name="source-changes")]
