from typing import Any

from django import forms

from findings.errors import Refused
from verifier.readers.loose import word
from verifier.text import split_lines
from verifier.vocabulary import LabelledEnum


class EnumField(forms.CharField):
    """A member of a closed set, in any letter case."""

    def __init__(self, words: type[LabelledEnum], **options: Any) -> None:
        super().__init__(**options)
        self._words = words

    def clean(self, value: Any) -> Any:
        member = word(self._words, value)
        if member is None and (self.required or value):
            raise forms.ValidationError(f"Choose one of: {', '.join(self._words)}.")
        return member


def text_field() -> forms.CharField:
    """Optional here: the action says whether it is needed, and how long it may be."""
    field = forms.CharField(required=False)
    field.validators.clear()  # The ledger makes a NUL visible, where Django would refuse the whole text.
    return field


def nonblank_lines(text: str) -> list[str]:
    return [line.strip() for line in split_lines(text) if line.strip()]


class LinesField(forms.CharField):
    """One value on each line."""

    def clean(self, value: Any) -> list[str]:
        return nonblank_lines(value or "")


def cleaned_or_refuse(form: forms.Form) -> dict[str, Any]:
    """The form's values, or a refusal that names the first field at fault."""
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise Refused(f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0]))
    return form.cleaned_data
