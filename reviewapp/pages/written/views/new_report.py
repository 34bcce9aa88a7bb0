"""Paste a report, see what its quotes come to, and file it."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import ProjectAccess, access_project
from findings.importing.import_report import ImportResult
from findings.importing.sightings import sighted
from findings.source.latest import latest_source_run
from findings.vocabulary import REPORTED, MemberRole, RunChange
from findings.written.actions.file_report import file_report, preview_report
from reviewapp.http import SignedInRequest
from reviewapp.pages.written.forms import NewReportForm
from reviewapp.pages.written.presenters import previewed_report
from verifier.errors import BadInput
from verifier.readers.account import Account

_PREVIEWED = 50  # Of an audit's findings.


@transaction.non_atomic_requests
def new_report(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.REVIEWER)
    form = NewReportForm(request.POST, request.FILES) if request.method == "POST" else NewReportForm()
    context: dict[str, object] = {"access": access, "form": form}
    if form.is_valid():
        try:
            report = form.read(account := Account())
            if request.POST.get("step") == "file":
                return _filed(request, access, file_report(access, report))
            checked, source_name = preview_report(access, report)
        except BadInput as refusal:
            form.add_error(None, str(refusal))
        else:
            shown = [(each.discovery, previewed_report(each)) for each in checked.findings[:_PREVIEWED]]
            context |= {"previews": shown, "total": len(checked.findings), "source_name": source_name}
            context["warnings"] = [*account.warnings, *checked.run.warnings]
    context["source_run"] = latest_source_run(access.project)
    return render(request, "written/new.html", context, status=400 if form.errors else 200)


def _filed(request: SignedInRequest, access: ProjectAccess, imported: ImportResult) -> HttpResponse:
    (run,) = imported.runs
    findings = sorted(sighted(run.pk, REPORTED))
    if len(findings) != 1:
        return redirect("run", access.project.slug, run.pk)
    is_new = imported.changes()[RunChange.NEW]
    messages.success(
        request, f"You filed it as #{findings[0]}." if is_new else f"This report was filed before, as #{findings[0]}."
    )
    return redirect("finding", findings[0])


urlpatterns = [path("p/<slug:slug>/reports/new/", new_report, name="new-report")]
