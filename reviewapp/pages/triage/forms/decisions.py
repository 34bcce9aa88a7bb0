"""One form for each action on a finding. The single and the bulk route both use them."""

import re
from collections.abc import Callable, Mapping
from typing import ClassVar

from django import forms
from django.contrib.auth.models import User

from findings.access import LARGEST_ID, access_finding
from findings.errors import Refused
from findings.evidence.cvss_rubric import QUESTIONS, vector_from
from findings.merging.actions.merge import merge
from findings.models import Event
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
from findings.vocabulary import Action
from reviewapp.http import whole_number
from reviewapp.pages.components.fields import DisputeOutcomeField, EnumField, cleaned_or_refuse, text_field
from reviewapp.pages.triage.presenters.cvss_rubric import field_name
from verifier.report import WRITTEN_FORMAT, Lines
from verifier.vocabulary import FailedGate, Role, Severity

_DUPLICATE_OF = re.compile(r"(?i)\s*(?:an? )?dup(?:e|licate)? of #(\d{1,15})\b")


class ActionForm(forms.Form):
    """Passes its fields to `act` as keyword arguments. A form that must do more overrides `perform`."""

    action: ClassVar[Action]
    act: ClassVar[Callable[..., Event]]

    def perform(self, finding_id: int, by: User) -> Event:
        return type(self).act(finding_id, by=by, **cleaned_or_refuse(self))


class DecisionForm(ActionForm):
    version = forms.IntegerField()
    reason = text_field()


def rubric_vector(data: Mapping[str, str]) -> str:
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


class ScoreForm(DecisionForm):
    action = Action.SCORE

    def perform(self, finding_id: int, by: User) -> Event:
        given = cleaned_or_refuse(self)
        return score(finding_id, by=by, vector=rubric_vector(self.data), **given)


class PromoteForm(DecisionForm):
    action = Action.PROMOTE

    def perform(self, finding_id: int, by: User) -> Event:
        given, vector = cleaned_or_refuse(self), rubric_vector(self.data)
        return promote(finding_id, by=by, vector=vector, **given)


class DowngradeForm(DecisionForm):
    action, act = Action.DOWNGRADE, downgrade
    severity = EnumField(Severity)


class RejectForm(DecisionForm):
    action, act = Action.REJECT, reject
    gate = EnumField(FailedGate, label="The category")
    shown_run = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)

    def __init__(self, data: Mapping[str, object]) -> None:
        """`ready` is a pressed button's `CATEGORY:REASON`. What was typed as well follows its reason.

        A category that the person picked, and that the page did not suggest, holds over the button's.
        """
        if ready := str(data.get("ready", "")):
            gate, _, reason = ready.partition(":")
            if data.get("gate", "") not in ("", data.get("suggested")):
                gate = str(data["gate"])
            data = dict(data.items()) | {"gate": gate, "reason": f"{reason}\n\n{data.get('reason', '')}"}
        super().__init__(data)

    def perform(self, finding_id: int, by: User) -> Event:
        """A written report that is a "duplicate of #43" is merged, so that its reporter stays with the flaw."""
        named = _DUPLICATE_OF.match(str(self.data.get("reason", "")))
        if not named or access_finding(by, finding_id)[1].tool != WRITTEN_FORMAT:
            return super().perform(finding_id, by)
        version = whole_number(self.data.get("version"))
        return merge(finding_id, by=by, version=version, other=int(named[1]), reason=self.data["reason"])


class DisputeForm(DecisionForm):
    action, act = Action.DISPUTE, dispute


class ResolveForm(DecisionForm):
    action = Action.RESOLVE
    outcome = DisputeOutcomeField()

    def perform(self, finding_id: int, by: User) -> Event:
        given = cleaned_or_refuse(self)
        return resolve(finding_id, by=by, version=given["version"], upheld=given["outcome"], reason=given["reason"])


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
    action = Action.ADD_EXHIBIT
    path = forms.CharField(strip=False)
    start_line = forms.IntegerField(min_value=1)
    end_line = forms.IntegerField(min_value=1, required=False)
    role = EnumField(Role)
    shown_sha256 = forms.CharField(required=False)

    def perform(self, finding_id: int, by: User) -> Event:
        given = dict(cleaned_or_refuse(self))
        start, end = given.pop("start_line"), given.pop("end_line")
        return add_exhibit(finding_id, by=by, lines=Lines(*sorted((start, end or start))), **given)
