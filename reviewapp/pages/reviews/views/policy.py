"""The project's review policy, which is sent to every model."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import access_project
from findings.errors import Refused
from findings.reviews.actions.set_policy import set_policy
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, whole_number

_MAX_VERSIONS = 50


def policy_page(request: SignedInRequest, slug: str) -> HttpResponse:
    """Every member can read the policy, because it affects the claims that they judge."""
    posted = request.method == "POST"
    access, refusal = access_project(request.user, slug, MemberRole.OWNER if posted else MemberRole.VIEWER), ""
    if posted:
        try:
            saved = set_policy(access, request.POST.get("text", ""), seen=whole_number(request.POST.get("version")))
            messages.success(request, f"Version {saved.version} is saved." if saved else "Nothing changed.")
            return redirect("policy", slug)
        except Refused as error:
            refusal = str(error)
    versions = list(access.project.policies.select_related("by").order_by("-version")[:_MAX_VERSIONS])
    text = request.POST.get("text", versions[0].text if versions else "")
    context = {"access": access, "versions": versions, "text": text, "refusal": refusal}
    return render(request, "reviews/policy.html", context, status=400 if refusal else 200)


urlpatterns = [path("p/<slug:slug>/settings/policy/", policy_page, name="policy")]
