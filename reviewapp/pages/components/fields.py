"""Form fields that several features use."""

from typing import Any

from django import forms

from findings.errors import Refused
from verifier.readers.loose import word
from verifier.text import split_lines, trim
from verifier.vocabulary import LabelledEnum


class EnumField(forms.CharField):
    """A member of an enum, in any letter case."""

    def __init__(self, words: type[LabelledEnum], *, label: str | None = None, required: bool = True) -> None:
        super().__init__(label=label, required=required)
        self._words = words

    def clean(self, value: str | None) -> LabelledEnum | None:
        member = word(self._words, value)
        if member is None and (self.required or value):
            raise forms.ValidationError(f"Choose one of: {', '.join(self._words)}.")
        return member


class _TextField(forms.CharField):
    def to_python(self, value: object) -> str:
        return trim(super().to_python(value) or "")


def text_field() -> forms.CharField:
    """Optional here: the action says whether it is needed, and how long it may be."""
    field = _TextField(required=False, strip=False)
    field.validators.clear()  # The ledger makes a NUL visible, where Django would refuse the whole text.
    return field


def textarea_field(rows: int, *, label: str | None = None, help_text: str = "", **attributes: str) -> forms.CharField:
    field = text_field()
    field.label, field.help_text, field.widget = label, help_text, forms.Textarea({"rows": rows, **attributes})
    return field


def date_input() -> forms.DateInput:
    return forms.DateInput({"type": "date"}, "%Y-%m-%d")


def date_field(label: str, hint: str = "") -> forms.DateField:
    # Django would also read 03/04/2026, and take it for March.
    errors = {"invalid": "Write the date as 2026-12-31."}
    return forms.DateField(
        label=label,
        help_text=hint,
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=date_input(),
        error_messages=errors,
    )


class DisputeOutcomeField(forms.TypedChoiceField):
    """Cleans to whether the dispute is upheld."""

    def __init__(self) -> None:
        super().__init__(
            choices=[("upheld", "upheld"), ("dismissed", "dismissed")], coerce=lambda word: word == "upheld"
        )


def nonblank_lines(text: str) -> list[str]:
    return [line.strip() for line in split_lines(text) if line.strip()]


class LinesField(forms.CharField):
    """One value on each line."""

    def clean(self, value: str | None) -> list[str]:
        return nonblank_lines(value or "")


def cleaned_or_refuse(form: forms.Form) -> dict[str, Any]:
    """The form's values, or a refusal that names the first field at fault."""
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise Refused(f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0]))
    return form.cleaned_data
