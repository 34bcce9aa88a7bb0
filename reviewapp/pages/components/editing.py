"""The check that keeps a form from overwriting what somebody else saved after it was opened."""

from collections.abc import Callable, Mapping

from django import forms
from django.contrib import messages
from django.http import HttpRequest, QueryDict

from findings.db.bulk import digest_of
from findings.errors import ChangedMeanwhile, Refused
from reviewapp.http import http_status

SHOWN_FIELD = "shown"


class EditForm(forms.Form):
    """Replaces shared values. It carries a digest of those that it showed, and is refused if they have changed."""

    def __init__(self, data: QueryDict | None = None, *, current: Mapping[str, object]) -> None:
        """`current` holds the stored values by field. For a post, read them under the lock that the action takes."""
        super().__init__(data, initial=dict(current))
        self.shown = digest_of([current.get(name) for name in self.fields])
        self.status = 400 if self.is_bound else 200
        self._stale = data is not None and data.get(SHOWN_FIELD) != self.shown

    def submit(self, request: HttpRequest, save: Callable[[], str]) -> bool:
        """Calls `save`, which returns what to tell the person. If that is refused, the form says why."""
        valid = self.is_valid()
        try:
            if self._stale:
                raise ChangedMeanwhile
            if valid:
                messages.success(request, save())
            return valid
        except Refused as refusal:
            self.add_error(None, str(refusal))
            self.status = http_status(refusal)
            if self._stale:
                add_overwrites(self, self.initial)
            return False


def add_overwrites(form: forms.Form, current: Mapping[str, object]) -> None:
    """Tells the person, in a stale form that is shown again, what sending it once more would change."""
    for name, field in form.fields.items():
        if name in current and field.has_changed(stored := current[name], typed := form[name].data):
            was, now = (
                f"“{value}”" if value is not None and str(value).strip() else "nothing" for value in (stored, typed)
            )
            form.add_error(None, f"Saving again would change “{form[name].label}” from {was} to {now}.")
