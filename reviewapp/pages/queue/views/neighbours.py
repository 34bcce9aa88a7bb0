"""Next and previous, on a finding's own page. They are looked up on the click, so the page pays nothing for them."""

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import path, reverse

from findings.access import access_finding, accessible_projects
from findings.queue.listing import QueueListing
from findings.queue.rows import Cursor
from reviewapp.http import SignedInRequest
from reviewapp.pages.queue.forms.filters import read_filter
from reviewapp.pages.queue.forms.place import QueuePlace
from reviewapp.pages.queue.presenters.queue import queue_url


def neighbour(request: SignedInRequest, finding_id: int, backwards: bool) -> HttpResponse:
    access, finding = access_finding(request.user, finding_id)
    place = QueuePlace.read(request.GET)
    accesses = accessible_projects(request.user) if place.of_all else [access]
    listing = QueueListing([each.project.pk for each in accesses], read_filter(QueryDict(place.filters)))
    found = listing.beside(place.at or Cursor(finding.place, finding.pk), backwards=backwards)
    if found is None:
        messages.success(request, f"That was the {'first' if backwards else 'last'} finding of this list.")
        return redirect(queue_url(None if place.of_all else access.project, place.filters))
    query = place._replace(at=None).query
    return redirect(reverse("finding", args=[found]) + f"?{query}" * bool(query))


urlpatterns = [
    path("findings/<int:finding_id>/next/", neighbour, {"backwards": False}, name="next-finding"),
    path("findings/<int:finding_id>/previous/", neighbour, {"backwards": True}, name="previous-finding"),
]
