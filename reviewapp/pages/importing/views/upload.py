from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django_htmx.http import HttpResponseClientRedirect

from findings.access import access_project
from findings.errors import NotFound
from findings.importing.actions.upload import upload
from findings.importing.summary import import_summary_in
from findings.source.uploads import TooManyUploads, UploadTooLarge
from findings.vocabulary import JobState, MemberRole
from reviewapp.http import SignedInRequest, http_status
from reviewapp.pages.importing.forms import ImportForm


def import_page(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.REVIEWER)
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    status = 400 if form.errors else 200
    if form.is_valid():
        try:
            return redirect("job", slug, upload(access.project, by=request.user, **form.cleaned_data).pk)
        except (UploadTooLarge, TooManyUploads) as refusal:
            form.add_error(None, str(refusal))
            status = http_status(refusal)
    return render(request, "importing/import.html", {"access": access, "form": form}, status=status)


def job_page(request: SignedInRequest, slug: str, job_id: int) -> HttpResponse:
    """Shows progress, and leads to the run once there is one."""
    access = access_project(request.user, slug)
    if (job := access.project.jobs.filter(pk=job_id).first()) is None:
        raise NotFound
    if job.state == JobState.DONE and (summary := import_summary_in(job.result)):
        if summary.unchanged:
            messages.info(request, "Nothing changed: this run had the same report, source and flags.")
        if len(summary.runs) > 1:
            messages.info(request, f"The report made {len(summary.runs)} runs, one for each tool and scope.")
            response = redirect("runs", slug)
        else:
            response = redirect("run", slug, summary.run)
        return HttpResponseClientRedirect(response.url) if request.htmx else response
    return render(request, "jobs/progress.html" if request.htmx else "jobs/job.html", {"access": access, "job": job})


urlpatterns = [
    path("p/<slug:slug>/import/", import_page, name="import"),
    path("p/<slug:slug>/jobs/<int:job_id>/", job_page, name="job"),
]
