"""More of a finding's source than its excerpts: context, whole files, and the list of files."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from findings.access import access_finding
from findings.errors import NotFound, Refused
from findings.evidence.case import FindingCase
from findings.importing.actions.supply_source import supply_source
from findings.source.pinning import PrivateFile, SourceUnavailable
from findings.source.read_files import files_for, open_file, require_file_access
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, whole_number
from reviewapp.pages.components.highlight import highlight
from reviewapp.pages.source.presenters import LINES_PER_PAGE, MAX_LINE_CHARACTERS, file_window
from reviewapp.pages.triage.presenters.finding_page import FindingPage
from verifier.text import shorten
from verifier.vocabulary import Role

_CONTEXT_STEP = 20
_MAX_LISTED_FILES = 300


def exhibit_context(request: SignedInRequest, finding_id: int) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    case = FindingCase(finding)
    exhibit = next((each.exhibit for each in case.stored_exhibits if each.key == request.GET.get("key")), None)
    if exhibit is None or exhibit.lines is None:
        raise NotFound("This finding has no such citation.")
    around = min(whole_number(request.GET.get("around"), _CONTEXT_STEP), LINES_PER_PAGE // 2)
    shown = {"access": access, "finding": finding, "key": request.GET["key"], "around": around + 2 * _CONTEXT_STEP}
    try:
        lines = open_file(case, exhibit.path)[1].redacted_lines
    except SourceUnavailable as cause:
        response = render(request, "source/unavailable.html", shown | _unavailable(cause) | {"path": exhibit.path})
        response["HX-Reswap"] = "beforeend"
        return response
    first, end = (
        max(exhibit.lines.start - around, 1),
        min(exhibit.lines.end + around, exhibit.lines.start + LINES_PER_PAGE),
    )
    window = [shorten(line, MAX_LINE_CHARACTERS) for line in lines[first - 1 : end]]
    code = highlight(exhibit.path, window, first, [exhibit.lines])
    return render(request, "source/context.html", shown | {"code": code, "more": len(window) < len(lines)})


def source_file(request: SignedInRequest, finding_id: int) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    case, wanted = FindingCase(finding), request.GET.get("path", "")
    require_file_access(case, access, wanted)
    shown = {
        "access": access,
        "finding": finding,
        "path": wanted,
        "page": FindingPage(case, access),
        "roles": list(Role),
    }
    try:
        sha256, text = open_file(case, wanted)
    except SourceUnavailable as cause:
        return render(request, "source/file.html", shown | _unavailable(cause))
    cited = [exhibit.lines for exhibit in case.active_exhibits if exhibit.path == wanted and exhibit.lines]
    window = file_window(wanted, sha256, text, whole_number(request.GET.get("line"), 1), cited)
    return render(request, "source/file.html", shown | {"window": window, "query": urlencode({"path": wanted})})


def _unavailable(cause: SourceUnavailable) -> dict[str, object]:
    return {"message": str(cause), "is_private": isinstance(cause, PrivateFile)}


def source_files(request: SignedInRequest, finding_id: int) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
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
