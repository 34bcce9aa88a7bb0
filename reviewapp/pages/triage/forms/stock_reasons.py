from collections.abc import Sequence

from django import forms
from django.http import QueryDict

from findings.screen_words import REJECTION_CATEGORIES
from findings.triage.stock_reasons import MAX_CHARACTERS, MAX_STOCK_REASONS, StockReason
from reviewapp.pages.components.editing import EditForm
from verifier.vocabulary import FailedGate

_NUMBERS = range(1, MAX_STOCK_REASONS + 1)
_CATEGORIES = [("", "Choose"), *((gate.value, words.capitalize()) for gate, words in REJECTION_CATEGORIES.items())]


def _fields() -> dict[str, forms.Field]:
    fields: dict[str, forms.Field] = {}
    for number in _NUMBERS:
        fields[f"reason_{number}"] = forms.CharField(
            label=f"Reason {number}", required=False, max_length=MAX_CHARACTERS
        )
        fields[f"gate_{number}"] = forms.ChoiceField(label=f"Category {number}", required=False, choices=_CATEGORIES)
    return fields


class StockReasonsForm(EditForm):
    def __init__(self, data: QueryDict | None, stored: Sequence[StockReason]) -> None:
        current: dict[str, str] = {}
        for number, each in enumerate(stored, 1):
            current |= {f"reason_{number}": each.reason, f"gate_{number}": each.gate.value}
        super().__init__(data, current=dict.fromkeys(self.base_fields, "") | current)

    def clean(self) -> None:
        for number in _NUMBERS:
            if self.cleaned_data.get(f"reason_{number}") and not self.cleaned_data.get(f"gate_{number}"):
                self.add_error(f"gate_{number}", "Choose this reason's category.")

    @property
    def reasons(self) -> list[StockReason]:
        rows = ((self.cleaned_data[f"gate_{number}"], self.cleaned_data[f"reason_{number}"]) for number in _NUMBERS)
        return [StockReason(FailedGate(gate), reason) for gate, reason in rows if reason]


StockReasonsForm.base_fields = _fields()
