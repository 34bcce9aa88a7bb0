"""Mutes, which hide matching findings from the queue until a date."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.access import access_project
from findings.errors import Refused
from findings.queue.actions.mutes import lift, mute
from findings.queue.filters import hidden_by
from findings.queue.mutes import IN_FORCE
from findings.queue.rows import capped_counts
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest
from reviewapp.pages.queue.forms.mutes import MuteForm

_MAX_ENDED_MUTES = 30


def mutes(request: SignedInRequest, slug: str) -> HttpResponse:
    posted = request.method == "POST"
    access = access_project(request.user, slug, MemberRole.REVIEWER if posted else MemberRole.VIEWER)
    prefilled = {name: request.GET.get(name, "") for name in ("rule", "tool", "path")}
    form = MuteForm(request.POST if posted else None, initial=prefilled, label_suffix="")
    if form.is_valid():
        try:
            made = mute(access, **form.cleaned_data)
            (hides,) = capped_counts([hidden_by(made)])
            effect = f"It hides {hides} open" if hides else "It hides no open finding now, so check its spelling"
            messages.success(request, f"You muted {made}. {effect}.")
            return redirect("mutes", slug)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    every = access.project.mutes.select_related("by", "lifted_by").order_by("-id")
    in_force = list(every.filter(IN_FORCE))
    context = {
        "access": access,
        "form": form,
        "in_force": list(zip(in_force, capped_counts([hidden_by(each) for each in in_force]), strict=True)),
        "ended": every.exclude(IN_FORCE)[:_MAX_ENDED_MUTES],
    }
    return render(request, "queue/mutes.html", context, status=400 if form.errors else 200)


@require_POST
def lift_mute(request: SignedInRequest, slug: str, mute_id: int) -> HttpResponse:
    messages.success(request, f"You lifted the mute of {lift(access_project(request.user, slug), mute_id)}.")
    return redirect("mutes", slug)


urlpatterns = [
    path("p/<slug:slug>/mutes/", mutes, name="mutes"),
    path("p/<slug:slug>/mutes/<int:mute_id>/lift/", lift_mute, name="lift-mute"),
]
