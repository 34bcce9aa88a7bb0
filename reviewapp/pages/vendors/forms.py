from django import forms
from django.utils import timezone

from findings.vendors.stages import FOLLOW_UP_DAYS
from findings.vocabulary import VendorStep
from reviewapp.pages.components.editing import EditForm
from reviewapp.pages.components.fields import date_field, textarea_field
from verifier import limits


class VendorForm(EditForm):
    component = forms.CharField(required=False, disabled=True, widget=forms.HiddenInput)  # Only for the digest.
    name = forms.CharField(label="Vendor", required=False, max_length=limits.NAME_CHARACTERS)
    contact = forms.CharField(
        required=False, max_length=limits.NAME_CHARACTERS, help_text="A mail address, or the address of their form."
    )


class PrepareForm(forms.Form):
    artifacts = forms.Field(required=False, widget=forms.MultipleHiddenInput)


class _CorrespondenceForm(forms.Form):
    on = date_field("On")
    on.required, on.initial = True, timezone.localdate
    days = forms.IntegerField(label="Remind me after, in days", min_value=1, max_value=365, initial=FOLLOW_UP_DAYS)
    reason = textarea_field(2, label="Note")


class SentForm(_CorrespondenceForm):
    field_order = ["to"]
    digest = forms.CharField(widget=forms.HiddenInput)
    to = forms.CharField(label="Sent to", max_length=limits.NAME_CHARACTERS)


class ReplyForm(_CorrespondenceForm):
    field_order = ["step"]
    step = forms.TypedChoiceField(
        label="What happened",
        choices=[
            ("", "Choose"),
            (VendorStep.ACKNOWLEDGED.value, "They answered, or acknowledged it"),
            (VendorStep.FOLLOWED_UP.value, "I wrote to them again"),
        ],
        coerce=VendorStep,
    )


class RetestForm(forms.Form):
    fix_version = forms.CharField(label="The version to test", max_length=limits.NAME_CHARACTERS)
    assignee = forms.CharField(label="Tester", required=False, widget=forms.Select)
    due = date_field("Due")
    reason = textarea_field(2, label="Note for the tester")
