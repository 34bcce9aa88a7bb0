"""One form for each action on a finding. The single and the bulk route both use them."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from django import forms
from django.contrib.auth.models import User

from findings.access import access_finding
from findings.errors import Refused
from findings.evidence.cvss_rubric import QUESTIONS, vector_from
from findings.models import Event
from findings.publishing.actions.publish import promote_and_publish, publish
from findings.publishing.actions.resolve_dispute import resolve
from findings.triage.actions.add_exhibit import add_exhibit
from findings.triage.actions.assign import assign
from findings.triage.actions.comment import comment
from findings.triage.actions.dispute import dispute
from findings.triage.actions.downgrade import downgrade
from findings.triage.actions.promote import promote
from findings.triage.actions.reject import reject
from findings.triage.actions.reopen import reopen
from findings.triage.actions.score import score
from findings.triage.actions.strike_exhibit import strike
from findings.triage.actions.undo import undo
from findings.triage.actions.withdraw_dispute import withdraw
from findings.vocabulary import Action, FindingState
from reviewapp.pages.components.fields import EnumField, cleaned_or_refuse, text_field
from reviewapp.pages.triage.presenters.cvss_rubric import field_name
from verifier.report import Lines
from verifier.vocabulary import FailedGate, Role, Severity


class ActionForm(forms.Form):
    """Its fields are the action's keyword arguments."""

    action: ClassVar[Action]
    act: ClassVar[Callable[..., Event]]

    def arguments(self) -> dict[str, Any]:
        return cleaned_or_refuse(self)

    def perform(self, finding_id: int, by: User, **overrides: Any) -> Event:
        return type(self).act(finding_id, by=by, **(self.arguments() | overrides))


class DecisionForm(ActionForm):
    version = forms.IntegerField()
    reason = text_field()


def rubric_vector(data: Mapping[str, Any]) -> str:
    """The vector that the questions build, or else the pasted one."""
    built = [
        vector_from(version, {each.metric: data.get(field_name(version, each.metric), "") for each in questions})
        for version, questions in QUESTIONS.items()
    ]
    if all(built):
        raise Refused("Answer the questions of one CVSS version, not both.")
    answered, pasted = next(filter(None, built), ""), str(data.get("vector", "")).strip()
    if answered and pasted not in ("", answered, data.get("vector_was")):
        raise Refused("The pasted vector and your answers differ. Clear one of them.")
    return answered or pasted


def waivers_in(data: Mapping[str, Any]) -> dict[str, str]:
    return {name.removeprefix("waive_"): str(data[name]) for name in data if name.startswith("waive_")}


class ScoreForm(DecisionForm):
    action, act = Action.SCORE, score

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"vector": rubric_vector(self.data)}


class PromoteForm(DecisionForm):
    action, act = Action.PROMOTE, promote

    def perform(self, finding_id: int, by: User, **overrides: Any) -> Event:
        arguments: dict[str, Any] = self.arguments() | {"vector": rubric_vector(self.data)} | overrides
        if self.data.get("publish") and not overrides:
            return promote_and_publish(finding_id, by=by, waivers=waivers_in(self.data), **arguments)
        return promote(finding_id, by=by, **arguments)


class PublishForm(DecisionForm):
    action = Action.PUBLISH

    def perform(self, finding_id: int, by: User, **overrides: Any) -> Event:
        arguments: dict[str, Any] = self.arguments() | {"waivers": waivers_in(self.data)}
        access, finding = access_finding(by, finding_id)
        if access.project.works_alone and finding.state in (FindingState.OPEN, FindingState.WAITING):
            return promote_and_publish(finding_id, by=by, vector=rubric_vector(self.data), **arguments)
        return publish(finding_id, by=by, seen=self.data.get("seen", ""), **arguments)


class DowngradeForm(DecisionForm):
    action, act = Action.DOWNGRADE, downgrade
    severity = EnumField(Severity)


class RejectForm(DecisionForm):
    action, act = Action.REJECT, reject
    gate = EnumField(FailedGate, label="The gate that failed")


class DisputeForm(DecisionForm):
    action, act = Action.DISPUTE, dispute


class ResolveForm(DecisionForm):
    action, act = Action.RESOLVE, resolve
    outcome = forms.ChoiceField(choices=[("upheld", "upheld"), ("dismissed", "dismissed")])

    def arguments(self) -> dict[str, Any]:
        arguments = dict(super().arguments())
        return {"upheld": arguments.pop("outcome") == "upheld"} | arguments


class WithdrawForm(DecisionForm):
    action, act = Action.WITHDRAW, withdraw


class ReopenForm(DecisionForm):
    action, act = Action.REOPEN, reopen


class UndoForm(ActionForm):
    action, act = Action.UNDO, undo
    version = forms.IntegerField()


class CommentForm(ActionForm):
    action, act = Action.COMMENT, comment
    reason = text_field()


class AssignForm(ActionForm):
    action, act = Action.ASSIGN, assign
    assignee = forms.CharField(required=False)
    reason = text_field()


class StrikeForm(DecisionForm):
    action, act = Action.STRIKE, strike
    key = forms.CharField()
    restore = forms.BooleanField(required=False)


class AddExhibitForm(DecisionForm):
    action, act = Action.ADD_EXHIBIT, add_exhibit
    path = forms.CharField(strip=False)
    start_line = forms.IntegerField(min_value=1)
    end_line = forms.IntegerField(min_value=1, required=False)
    role = EnumField(Role)

    def arguments(self) -> dict[str, Any]:
        arguments = dict(super().arguments())
        start, end = arguments.pop("start_line"), arguments.pop("end_line")
        return arguments | {"lines": Lines(*sorted((start, end or start)))}
