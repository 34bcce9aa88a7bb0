from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.inbox.actions.dismiss import dismiss
from findings.inbox.listing import SECTIONS, inbox_of
from reviewapp.http import SignedInRequest, whole_number
from verifier.text import storable

_PAGE_SIZE = 30


def inbox(request: SignedInRequest) -> HttpResponse:
    chosen = [each for each in SECTIONS if each.name == request.GET.get("section")]
    before = whole_number(request.GET.get("before")) if chosen else 0
    pages = inbox_of(request.user, _PAGE_SIZE, chosen or SECTIONS, before)
    return render(request, "inbox/page.html", {"turn_pages": pages, "is_part": bool(chosen)})


@require_POST
def dismiss_turn(request: SignedInRequest) -> HttpResponse:
    for key in (keys := request.POST.getlist("key")[:_PAGE_SIZE]):
        dismiss(storable(key), by=request.user)
    messages.success(request, "They are dismissed." if keys[1:] else "It is dismissed.")
    return redirect("home" if request.POST.get("home") else "inbox")


urlpatterns = [path("inbox/", inbox, name="inbox"), path("inbox/dismiss/", dismiss_turn, name="dismiss")]
