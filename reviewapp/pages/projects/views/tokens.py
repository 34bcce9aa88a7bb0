from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from findings.access import access_project
from findings.errors import Refused
from findings.projects.actions.tokens import revoke_token
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest
from reviewapp.pages.projects.forms.tokens import TokenForm


def tokens_page(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.OWNER)
    form, secret = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        try:
            form, secret = TokenForm(), form.create_token(access.project, request.user)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context = {
        "access": access,
        "form": form,
        "secret": secret,
        "tokens": access.project.tokens.filter(revoked_at=None).select_related("by").order_by("name"),
        "server": request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "projects/tokens/tokens.html", context, status=400 if form.errors else 200)


@require_POST
def revoke(request: SignedInRequest, slug: str) -> HttpResponse:
    access = access_project(request.user, slug, MemberRole.OWNER)
    revoke_token(access.project, request.POST.get("name", ""), by=request.user)
    messages.success(request, "The token is revoked.")
    return redirect("tokens", slug)


urlpatterns = [
    path("p/<slug:slug>/settings/tokens/", tokens_page, name="tokens"),
    path("p/<slug:slug>/settings/tokens/revoke/", revoke, name="revoke-token"),
]
