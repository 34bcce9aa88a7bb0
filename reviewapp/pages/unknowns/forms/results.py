from typing import Any

from django import forms

from findings.errors import Refused
from findings.unknowns.actions.record_result import Sitting, record_result
from findings.vocabulary import Step
from reviewapp.http import whole_number
from reviewapp.pages.components.fields import WordField, text_field
from reviewapp.pages.unknowns.forms.steps import StepForm
from verifier.probes.vocabulary import EvidenceClass, Result
from verifier.readers.loose import word

_BY_HAND = "probe-"


class ResultForm(StepForm):
    step, act = Step.RESULT, record_result
    digest = forms.CharField(required=False)
    environment = text_field()
    not_checked = text_field()
    notes = text_field()
    evidence_class = WordField(EvidenceClass, label="Who saw it")
    outcome = WordField(Result, required=False)
    allowed_got_through = forms.BooleanField(required=False)

    def arguments(self) -> dict[str, Any]:
        files = self.files.getlist("artifacts")
        sitting = Sitting(**super().arguments(), files=files, output=self.files.get("output"), by_hand=self._by_hand())
        return {"sitting": sitting}

    def _by_hand(self) -> dict[int, Result]:
        chosen = {}
        for name in self.data:
            if name.startswith(_BY_HAND) and self.data[name]:
                if (result := word(Result, self.data[name])) is None:
                    raise Refused(f"A probe's result is one of: {', '.join(Result)}.")
                chosen[whole_number(name.removeprefix(_BY_HAND))] = result
        return chosen
