from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from findings.access import access_project
from findings.queue.actions.saved_filters import delete_filter, save_filter
from reviewapp.http import SignedInRequest, whole_number
from reviewapp.pages.queue.forms.filters import normalise_query
from reviewapp.pages.queue.presenters.queue import queue_url


@require_POST
def filters(request: SignedInRequest, slug: str = "") -> HttpResponse:
    """Saves the queue's filter under a name, or forgets one."""
    project = access_project(request.user, slug).project if slug else None
    query = normalise_query(request.POST.get("query", ""))
    if "forget" in request.POST:
        delete_filter(request.user, whole_number(request.POST.get("forget")))
        messages.success(request, "The saved filter is removed.")
    elif "replace" in request.POST:
        saved = save_filter(request.user, project, request.POST["replace"], query, replace=True)
        messages.success(request, f"“{saved.name}” is now this filter.")
    else:
        saved = save_filter(request.user, project, request.POST.get("name", ""), query)
        messages.success(request, f"Saved as “{saved.name}”. It is on your home page too.")
    return redirect(queue_url(project, query))


urlpatterns = [path("p/<slug:slug>/filters/", filters, name="filters"), path("queue/filters/", filters, name="filters")]
