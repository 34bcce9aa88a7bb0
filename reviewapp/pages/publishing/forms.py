import re
from typing import Any

from django import forms

from findings.publishing.actions.correct import correct
from findings.publishing.actions.retract import retract
from findings.publishing.advisory_text import LABELS, Wording
from findings.vocabulary import Action, CorrectionKind, State
from reviewapp.pages.components.fields import WordField, cleaned, text_field
from reviewapp.pages.triage.forms.decisions import DecisionForm
from verifier import limits

_LIST_MARKER = re.compile(r"^\s*(?:\d{1,3}[.)]|[-*•])\s+")


class CorrectForm(DecisionForm):
    action, act = Action.CORRECT, correct
    vector = forms.CharField(required=False)


class RetractForm(DecisionForm):
    action, act = Action.RETRACT, retract


def _day(label: str, hint: str = "") -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    # Django would also read 03/04/2026, and take it for March.
    errors = {"invalid": "Write the date as 2026-12-31."}
    return forms.DateField(
        label=label, help_text=hint, required=False, input_formats=["%Y-%m-%d"], widget=widget, error_messages=errors
    )


def _line(hint: str = "", **options: Any) -> forms.CharField:
    return forms.CharField(help_text=hint, max_length=limits.NAME_CHARACTERS, required=False, **options)


def _lines(rows: int, hint: str = "", **attributes: str) -> forms.CharField:
    field = text_field()
    field.widget, field.help_text = forms.Textarea({"rows": rows, **attributes}), hint
    return field


class ApproveForm(forms.Form):
    version = forms.IntegerField()
    seen = forms.CharField()
    reason = text_field()
    embargo_until = _day("Embargo")


class EmbargoForm(forms.Form):
    until = _day("Hold it back until", "It may be public from the start of that day, in UTC.")


class DisclosureForm(forms.Form):
    sent_on = _day("Sent to the vendor")
    acknowledged_on = _day("Acknowledged")
    fixed_on = _day("Fixed")
    fixed_in = _line(label="Fixed in version")
    cve = _line(label="CVE id", widget=forms.TextInput({"placeholder": "CVE-2026-12345"}))


class WordingForm(forms.Form):
    title = forms.CharField(max_length=limits.TITLE_CHARACTERS)
    summary = _lines(7, "What is wrong, and what an attacker gains. Plain text.")
    component = _line("Its name or slug.")
    component_type = _line("Such as plugin, theme, PyPI or npm.")
    vendor = _line()
    first_version = _line("0 for all. Empty if you do not know.")
    last_version = _line()
    cwe = _line("Numbers, such as 89, 862.")
    privilege = _line("Such as Subscriber. If empty, the score's answer is printed.")
    preconditions = _lines(2, "One on each line.")
    steps = _lines(4, "One on each line. They are numbered for you.")
    proof = _lines(4, "Commands or requests. Secrets in them are masked.", spellcheck="false")
    fix = _lines(3)
    credit = _line("Whom to name as the finder.")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name, field in self.fields.items():
            field.label = LABELS[name]

    def clean_cwe(self) -> tuple[int, ...]:
        given = re.sub(r"(?i)cwe-?|[,;]", " ", self.cleaned_data["cwe"]).split()
        if not all(re.fullmatch("0*[1-9][0-9]{0,4}", each) for each in given):
            raise forms.ValidationError("Give the classes' numbers, such as 89, 862.")
        return tuple(dict.fromkeys(map(int, given)))

    def wording(self) -> Wording:
        given = cleaned(self)
        lists: dict[str, Any] = {name: _listed(given[name]) for name in ("preconditions", "steps")}
        return Wording(**given | lists)


def _listed(text: str) -> tuple[str, ...]:
    return tuple(kept for line in text.split("\n") if (kept := _LIST_MARKER.sub("", line).strip()))


class CorrectManyForm(forms.Form):
    kind = WordField(CorrectionKind)
    reason = text_field()


class ExportForm(forms.Form):
    published = forms.BooleanField(required=False)
    public = forms.BooleanField(required=False)
    state = forms.TypedMultipleChoiceField(choices=State.choices(), coerce=State, required=False)
