"""The severities that owners set for tools and rules."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from findings.access import access_project
from findings.errors import Refused
from findings.importing.actions.set_severity import set_severity
from findings.importing.owner_severities import OwnerSeverities
from findings.queue.filter_choices import filter_choices
from findings.vocabulary import MemberRole
from reviewapp.http import SignedInRequest, http_status
from reviewapp.pages.components.fields import EnumField, cleaned_or_refuse, text_field
from verifier.text import count
from verifier.vocabulary import Severity


class SeverityForm(forms.Form):
    seen = forms.IntegerField()
    tool = forms.CharField(max_length=600)
    rule = forms.CharField(required=False, max_length=600)
    severity = EnumField(Severity, required=False)
    reason = text_field()


@transaction.non_atomic_requests  # The findings follow in batches, so that no decision waits for all of them.
def severities(request: SignedInRequest, slug: str) -> HttpResponse:
    posted = request.method == "POST"
    access = access_project(request.user, slug, MemberRole.OWNER if posted else MemberRole.VIEWER)
    refusal = None
    if posted:
        try:
            setting, findings = set_severity(access, **cleaned_or_refuse(SeverityForm(request.POST)))
        except Refused as refused:
            refusal = refused
        else:
            now = f"is now {setting.severity}" if setting.severity else "is removed"
            messages.success(request, f"Your severity for {setting.subject} {now}, for {count(findings, 'finding')}.")
            return redirect("severities", slug)
    context = {
        "access": access,
        "settings": OwnerSeverities(access.project.pk),
        "given": request.POST if posted else request.GET,
        "choices": filter_choices([access.project.pk]),
        "severities": Severity.choices()[::-1],
        "refusal": refusal,
    }
    return render(request, "importing/severities.html", context, status=http_status(refusal) if refusal else 200)


urlpatterns = [path("p/<slug:slug>/severities/", severities, name="severities")]
