"""More of a finding's source than its excerpts: context, whole files, and the list of files."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from findings.access import access_finding
from findings.errors import NotFound, Refused
from findings.evidence.case import FindingCase
from findings.importing.actions.supply_source import supply_source
from findings.source.pinning import PrivateFile, SourceUnavailable
from findings.source.read_files import files_for, masked_text, require_file_access, revision_of
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, whole_number
from reviewapp.pages.source.presenters.file_window import LINES_PER_PAGE, cited_columns, shown_lines
from reviewapp.pages.source.presenters.source_page import SourcePage
from reviewapp.pages.source.views.browse import render_file
from verifier.report import Lines
from verifier.sources.places import lines_of

_CONTEXT_STEP = 20
_MAX_LISTED_FILES = 300


def exhibit_context(request: SignedInRequest, finding_id: int) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    case = FindingCase(finding)
    exhibit = next((each.exhibit for each in case.exhibits if each.key == request.GET.get("key")), None)
    if exhibit is None or exhibit.lines is None:
        raise NotFound("This finding has no such citation.")
    around = min(whole_number(request.GET.get("around"), _CONTEXT_STEP), LINES_PER_PAGE // 2)
    shown = {"access": access, "finding": finding, "key": request.GET["key"], "around": around + 2 * _CONTEXT_STEP}
    run = revision_of(case)
    try:
        lines = lines_of(
            masked_text(case.project, exhibit.path, exhibit.sha256, case.run.source, run.source if run else None)
        )
    except SourceUnavailable as cause:
        unavailable = {"message": str(cause), "is_private": isinstance(cause, PrivateFile), "path": exhibit.path}
        response = render(request, "source/unavailable.html", shown | unavailable)
        response["HX-Reswap"] = "beforeend"
        return response
    start, end = exhibit.lines
    wanted = Lines(max(start - around, 1), min(end + around, start + LINES_PER_PAGE))
    code = shown_lines(exhibit.path, lines, wanted, [exhibit.lines], cited_columns(lines, [exhibit]))
    return render(request, "source/context.html", shown | {"code": code, "more": len(code) < len(lines)})


def source_file(request: SignedInRequest, finding_id: int) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    case = FindingCase(finding)
    require_file_access(case, access, request.GET.get("path", ""))
    return render_file(SourcePage.of_finding(request, access, case))


def source_files(request: SignedInRequest, finding_id: int) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    if access.can_test:
        return redirect(f"{reverse('source', args=[access.project.slug])}?finding={finding.pk}")
    words = request.GET.get("q", "").lower().split()
    found = [
        each for each in files_for(FindingCase(finding), access) if all(word in each.path.lower() for word in words)
    ]
    shown = {"access": access, "finding": finding, "files": found[:_MAX_LISTED_FILES], "total": len(found)}
    return render(request, "source/files.html", shown)


@require_POST
def upload_source(request: SignedInRequest, finding_id: int) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    access.require(MemberRole.REVIEWER)
    if (archive := request.FILES.get("source")) is None:
        raise Refused("Choose a zip or tar archive of the source.")
    supply_source(access, archive, request.POST.get("path") or finding.path)
    messages.success(request, "The source is kept. Its files are shown wherever their hashes match.")
    return redirect("finding", finding_id)


urlpatterns = [
    path("findings/<int:finding_id>/context/", exhibit_context, name="context"),
    path("findings/<int:finding_id>/file/", source_file, name="file"),
    path("findings/<int:finding_id>/files/", source_files, name="files"),
    path("findings/<int:finding_id>/source/", upload_source, name="supply-source"),
]
