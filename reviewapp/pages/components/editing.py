"""A form that replaces shared values, and what it shows when somebody else has saved since it was opened."""

from collections.abc import Callable, Mapping

from django import forms
from django.contrib import messages
from django.http import HttpRequest, QueryDict

from findings.db.bulk import digest_of
from findings.errors import ChangedMeanwhile, Refused
from reviewapp.http import http_status

SHOWN_FIELD = "shown"


class RebasingForm(forms.Form):
    """Knows which fields the person touched, so that a stale one comes back with a colleague's values in the rest."""

    def __init__(
        self, data: Mapping[str, object] | None = None, *, initial: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(data, initial=dict(initial or {}))
        for field in self.fields.values():
            field.show_hidden_initial = True

    def rebase(self, current: Mapping[str, object]) -> None:
        """Makes the form as if it had been opened just now, with the person's changes typed in."""
        merged = dict(self.data.items())
        for name in self.fields.keys() & current.keys():
            stored = "" if current[name] is None else str(current[name])
            if name not in self.changed_data:
                merged[name] = stored
            merged[self.add_initial_prefix(name)] = stored
        self.data = merged


class EditForm(RebasingForm):
    """Carries a digest of the values that it showed. Hand that to the action as `seen`, to compare under its lock."""

    def __init__(self, data: QueryDict | None = None, *, current: Mapping[str, object]) -> None:
        """`current` holds the stored values by field."""
        super().__init__(data, initial=current)
        self.shown = digest_of([current.get(name) for name in self.fields])
        self.seen = "" if data is None else str(data.get(SHOWN_FIELD, ""))
        self.status = 400 if self.is_bound else 200
        self._stale = data is not None and self.seen != self.shown
        if self._stale:
            self.rebase(current)

    def submit(self, request: HttpRequest, save: Callable[[], str]) -> bool:
        """Calls `save`, which returns what to tell the person. If that is refused, the form says why."""
        valid = self.is_valid()
        try:
            if self._stale:  # Said before any error in a field, as the form comes back with a new digest.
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
