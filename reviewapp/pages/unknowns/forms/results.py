from typing import Any

from django import forms

from findings.errors import Refused
from findings.unknowns.actions.record_result import ResultSubmission, record_result
from findings.vocabulary import UnknownAction
from reviewapp.http import whole_number
from reviewapp.pages.components.fields import EnumField, text_field
from reviewapp.pages.unknowns.forms.steps import StepForm
from verifier.probes.vocabulary import EvidenceClass, ProbeVerdict
from verifier.readers.loose import word

_MANUAL_RESULT_PREFIX = "probe-"


class ResultForm(StepForm):
    step, act = UnknownAction.RESULT, record_result
    digest = forms.CharField(required=False)
    environment = text_field()
    not_checked = text_field()
    notes = text_field()
    evidence_class = EnumField(EvidenceClass, label="Who saw it")
    outcome = EnumField(ProbeVerdict, required=False)
    allowed_got_through = forms.BooleanField(required=False)

    def arguments(self) -> dict[str, Any]:
        files = self.files.getlist("artifacts")
        submission = ResultSubmission(
            **super().arguments(), files=files, output=self.files.get("output"), by_hand=self._by_hand()
        )
        return {"submission": submission}

    def _by_hand(self) -> dict[int, ProbeVerdict]:
        chosen = {}
        for name in self.data:
            if name.startswith(_MANUAL_RESULT_PREFIX) and self.data[name]:
                if (result := word(ProbeVerdict, self.data[name])) is None:
                    raise Refused(f"A probe's result is one of: {', '.join(ProbeVerdict)}.")
                chosen[whole_number(name.removeprefix(_MANUAL_RESULT_PREFIX))] = result
        return chosen
