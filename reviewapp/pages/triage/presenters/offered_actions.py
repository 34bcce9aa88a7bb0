"""The actions that the decision bar offers to one person on one finding."""

from collections.abc import Callable
from typing import NamedTuple

from findings.access import Access
from findings.evidence.case import Case
from findings.triage.actions.undo import can_be_undone, last_decision
from findings.triage.disputes import Standing, standing_on
from findings.triage.workflow import TABLE, allows
from findings.vocabulary import Action, State
from verifier.vocabulary import Severity


class Offer(NamedTuple):
    action: Action
    label: str
    key: str
    applies: Callable[[Case, Access], bool] = lambda case, access: True

    @property
    def template(self) -> str:
        return f"triage/actions/{self.action}.html"


def _may_resolve(case: Case, access: Access) -> bool:
    return case.dispute is not None and standing_on(case, access, case.dispute) is not Standing.NONE


def _may_withdraw(case: Case, access: Access) -> bool:
    return case.dispute is not None and case.dispute.by_id == access.user.pk


def _may_undo(case: Case, access: Access) -> bool:
    event = last_decision(case)
    return event is not None and event.by_id == access.user.pk and can_be_undone(event)


OFFERS = (
    Offer(Action.PUBLISH, "Publish", "b"),
    Offer(Action.PROMOTE, "Promote", "p"),
    Offer(Action.REJECT, "Reject", "r"),
    Offer(Action.DOWNGRADE, "Downgrade", "d", lambda case, access: case.finding.severity is not Severity.INFO),
    Offer(Action.SCORE, "Score", "s"),
    Offer(Action.ASK, "Ask", "t"),
    Offer(Action.ANSWER, "Answer", "n"),
    Offer(Action.CORRECT, "Correct", "e"),
    Offer(Action.RETRACT, "Retract", "z"),
    Offer(Action.RESOLVE, "Resolve", "v", _may_resolve),
    Offer(Action.WITHDRAW, "Withdraw", "w", _may_withdraw),
    Offer(Action.REOPEN, "Reopen", "o"),
    Offer(Action.DISPUTE, "Dispute", "i"),
    Offer(Action.ASSIGN, "Assign", "a"),
    Offer(Action.COMMENT, "Comment", "c"),
    Offer(Action.UNDO, "Undo", "u", _may_undo),
)


def offers(case: Case, access: Access) -> list[Offer]:
    merged = case.finding.merged_into_id is not None
    return [
        offer
        for offer in OFFERS
        if allows(offer.action, access.role, case.finding.state)
        and not (merged and TABLE[offer.action].decides and offer.action is not Action.UNDO)
        and offer.applies(case, access)
    ]


def publishes_in_one_step(case: Case, access: Access) -> bool:
    return case.project.works_alone and access.can_approve and case.finding.state in (State.OPEN, State.WAITING)
