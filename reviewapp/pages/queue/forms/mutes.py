from datetime import date, datetime, time, timedelta

from django import forms
from django.utils import timezone

from reviewapp.pages.components.fields import date_input

_DEFAULT_DURATION = timedelta(days=90)


def _default_expiry() -> date:
    return timezone.localdate() + _DEFAULT_DURATION


class MuteForm(forms.Form):
    rule = forms.CharField(required=False, max_length=600, help_text="Its exact name. Empty for every rule.")
    tool = forms.CharField(required=False, max_length=600, help_text="Empty for every tool.")
    path = forms.CharField(
        required=False, max_length=600, help_text="A file or a folder. * stands for anything: */tests, *.min.js."
    )
    expires_at = forms.DateField(
        label="Expires on",
        initial=_default_expiry,
        widget=date_input(),
        help_text="The findings come back as this day begins, in your time zone.",
    )
    reason = forms.CharField(widget=forms.Textarea({"rows": 2}))

    def clean_expires_at(self) -> datetime:
        return datetime.combine(self.cleaned_data["expires_at"], time(), timezone.get_current_timezone())
