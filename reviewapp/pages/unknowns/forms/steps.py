"""One form for each step on an unknown, and the filters of their list. The single and the bulk route share them."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from django import forms
from django.contrib.auth.models import User
from django.utils.http import urlencode

from findings.models.unknowns import UnknownEvent
from findings.unknowns.actions.answer_finding import answer
from findings.unknowns.actions.answer_unknown import answer_unknown
from findings.unknowns.actions.ask import ask
from findings.unknowns.actions.assign import assign_unknown
from findings.unknowns.actions.change_type import retype_unknown
from findings.unknowns.actions.dispute_probe import dispute_probe, resolve_dispute, withdraw_dispute
from findings.unknowns.actions.reopen import reopen_unknown
from findings.unknowns.listing import CLOSED, Wanted
from findings.vocabulary import Action, MemberRole, Stage, Step
from reviewapp.pages.components.fields import LinesField, WordField, cleaned, text_field
from reviewapp.pages.triage.forms.decisions import DecisionForm
from verifier import limits
from verifier.text import storable
from verifier.vocabulary import Severity, UnknownType

_FREE = ("q", "assignee", "consumer", "component", "asks")
_CLOSED: dict[str, list[str]] = {"type": [*UnknownType, CLOSED], "stage": list(Stage), "severity": list(Severity)}


def read_wanted(query: Mapping[str, Any]) -> Wanted:
    """A value that makes no sense does not filter."""
    values = {name: storable(query.get(name, "").strip())[: limits.PATH_CHARACTERS] for name in _FREE}
    values |= {name: word for name, words in _CLOSED.items() if (word := query.get(name, "").lower()) in words}
    return Wanted(**values)


def query_of(wanted: Wanted, **changes: object) -> str:
    return urlencode({name: str(value) for name, value in (vars(wanted) | changes).items() if value})


class StepForm(forms.Form):
    """Its fields are the action's keyword arguments."""

    step: ClassVar[Step]
    role: ClassVar[MemberRole] = MemberRole.TESTER  # Whoever lacks it is told so before any fault of the form.
    act: ClassVar[Callable[..., UnknownEvent]]

    def arguments(self) -> dict[str, Any]:
        return cleaned(self)

    def perform(self, unknown_id: int, by: User) -> UnknownEvent:
        return type(self).act(unknown_id, by=by, **self.arguments())


class AssignForm(StepForm):
    step, role, act = Step.ASSIGN, MemberRole.REVIEWER, assign_unknown
    assignee = forms.CharField(required=False)
    due = forms.DateField(required=False, error_messages={"invalid": "Write a date such as 2030-12-31."})


class RetypeForm(StepForm):
    step, role, act = Step.RETYPE, MemberRole.REVIEWER, retype_unknown
    kind = WordField(UnknownType, label="Type")
    system = text_field()
    owner = text_field()
    reason = text_field()


class AnswerForm(StepForm):
    step, act = Step.ANSWER, answer_unknown
    text = text_field()


class ReopenForm(StepForm):
    step, role, act = Step.REOPEN, MemberRole.REVIEWER, reopen_unknown
    reason = text_field()


class DisputeForm(StepForm):
    step, act = Step.DISPUTE, dispute_probe
    probe = forms.IntegerField()
    reason = text_field()


class ResolveForm(StepForm):
    step, role, act = Step.RESOLVE, MemberRole.REVIEWER, resolve_dispute
    dispute = forms.IntegerField()
    outcome = forms.ChoiceField(choices=[("upheld", "upheld"), ("dismissed", "dismissed")])
    reason = text_field()

    def arguments(self) -> dict[str, Any]:
        arguments = dict(super().arguments())
        return {"upheld": arguments.pop("outcome") == "upheld"} | arguments


class WithdrawForm(StepForm):
    step, act = Step.WITHDRAW, withdraw_dispute
    dispute = forms.IntegerField()


class RaiseForm(forms.Form):
    kind = WordField(UnknownType, label="Type")
    assertion = text_field()
    finding_id = forms.IntegerField(required=False, min_value=1)
    severity = WordField(Severity, required=False)
    path = text_field()
    component = text_field()
    hints = LinesField(required=False)
    system = text_field()
    owner = text_field()


class AskForm(DecisionForm):
    action, act = Action.ASK, ask
    kind = WordField(UnknownType, required=False)
    hints = LinesField(required=False)

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        return arguments | {"kind": arguments["kind"] or UnknownType.NEEDS_RUNTIME_TEST}


class AnswerFindingForm(DecisionForm):
    action, act = Action.ANSWER, answer
