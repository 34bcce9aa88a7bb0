"""Who may resolve a dispute: someone who is no party to it; else, if there is nobody, an owner."""

from collections.abc import Collection
from enum import Enum, auto

from findings.access import Access, members
from findings.evidence.case import Case
from findings.evidence.exhibits import EvidenceChangeData
from findings.models import Event
from findings.triage.awaited_unknown import awaited
from findings.vocabulary import Action, MemberRole, State

_DISPUTABLE = (Action.PROMOTE, Action.REJECT, Action.DOWNGRADE, Action.SCORE, Action.ASK, Action.REOPEN)


class Standing(Enum):
    NEUTRAL = auto()
    LAST_RESORT = auto()  # An owner who is a party. This is printed.
    NONE = auto()


def standing_to_resolve(access: Access, parties: Collection[int], needed: MemberRole) -> Standing:
    """`parties` holds user ids."""
    if not access.role.covers(needed):
        return Standing.NONE
    if access.user.pk not in parties:
        return Standing.NEUTRAL
    if access.is_owner and not members(access.project, needed).exclude(pk__in=parties).exists():
        return Standing.LAST_RESORT
    return Standing.NONE


def standing_on(case: Case, access: Access, dispute: Event) -> Standing:
    """The parties are the disputer, and whoever made the decision in dispute."""
    published = dispute.old_fields.state == State.PUBLISHED
    decided = [case.latest(*_DISPUTABLE)]
    if dispute.old_fields.state in (State.PROMOTED, State.PUBLISHED):
        decided += [case.promotion, case.latest(Action.PUBLISH) if published else None]
    parties = {event.by_id for event in (dispute, *decided) if event and event.by_id}
    return standing_to_resolve(access, parties, MemberRole.APPROVER if published else MemberRole.REVIEWER)


def state_before(case: Case, dispute: Event) -> State:
    """Changed evidence or an answer during the dispute reopens the finding, as it would have at any other time."""
    state = dispute.old_fields.state
    assert state
    if state is State.WAITING and (question := awaited(case)) and not question.is_open:
        return State.OPEN
    changes = [event for event in case.since(dispute) if event.action == Action.EVIDENCE_CHANGED]
    reopened = any(EvidenceChangeData.of(event).reopens for event in changes)
    return State.OPEN if reopened and state in (State.PROMOTED, State.REJECTED) else state
