"""Who may resolve a dispute: someone who is no party to it; else, if there is nobody, an owner."""

from collections.abc import Collection
from enum import Enum, auto

from findings.access import ProjectAccess, project_members
from findings.evidence.case import FindingCase
from findings.evidence.exhibits import EvidenceChangeData
from findings.evidence.history import FindingHistory
from findings.models import Event
from findings.triage.awaited_unknown import awaited_unknown
from findings.vocabulary import Action, FindingState, MemberRole

_DISPUTABLE = (
    Action.PROMOTE,
    Action.REJECT,
    Action.DOWNGRADE,
    Action.SCORE,
    Action.ASK,
    Action.REOPEN,
    Action.SEND_BACK,
)


class ResolverEligibility(Enum):
    NEUTRAL = auto()
    LAST_RESORT = auto()  # An owner who is a party. The publication says so.
    NONE = auto()


def eligibility_to_resolve(access: ProjectAccess, parties: Collection[int], needed: MemberRole) -> ResolverEligibility:
    """`parties` holds user ids."""
    if not access.role.covers(needed):
        return ResolverEligibility.NONE
    if access.user.pk not in parties:
        return ResolverEligibility.NEUTRAL
    if access.is_owner and not project_members(access.project, needed).exclude(pk__in=parties).exists():
        return ResolverEligibility.LAST_RESORT
    return ResolverEligibility.NONE


def eligibility_for_dispute(case: FindingHistory, access: ProjectAccess, dispute: Event) -> ResolverEligibility:
    return eligibility_to_resolve(access, parties_to(case, dispute), resolver_of(case))


def parties_to(case: FindingHistory, dispute: Event) -> set[int]:
    """The ids of the disputer, and of whoever made the decision in dispute."""
    state, decided = dispute.old_fields.state, [case.latest(*_DISPUTABLE)]
    if state in (FindingState.PROMOTED, FindingState.PUBLISHED):
        decided += [case.promotion, case.latest(Action.PUBLISH) if state == FindingState.PUBLISHED else None]
    return {event.by_id for event in (dispute, *decided) if event and event.by_id}


def resolver_of(case: FindingHistory | None) -> MemberRole:
    """Of a dispute of the finding, or of one of its probes. It takes an approver once the finding is published."""
    state = case and (case.dispute.old_fields.state if case.dispute else case.finding.state)
    return MemberRole.APPROVER if state == FindingState.PUBLISHED else MemberRole.REVIEWER


def state_before(case: FindingCase, dispute: Event) -> FindingState:
    """Changed evidence or an answer during the dispute reopens the finding, as it would have at any other time."""
    state = dispute.old_fields.state
    assert state
    if state is FindingState.WAITING and (question := awaited_unknown(case)) and not question.is_open:
        return FindingState.OPEN
    changes = [event for event in case.effective(Action.EVIDENCE_CHANGED) if event.pk > dispute.pk]
    reopened = any(EvidenceChangeData.of(event).reopens for event in changes)
    return FindingState.OPEN if reopened and state in (FindingState.PROMOTED, FindingState.REJECTED) else state
