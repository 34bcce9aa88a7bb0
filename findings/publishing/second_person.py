"""The two-person rule: whoever promoted a finding, last edited its advisory, or changed its score cannot approve it.

The gate asks about one finding, and the home page lists many. A test holds the two forms together.
"""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from findings.access import ProjectAccess
from findings.evidence.case import FindingCase
from findings.evidence.merged_groups import IS_HEAD
from findings.ledger.undone import events_not_undone
from findings.models import Finding
from findings.vocabulary import Action, FindingState

_SCORING = (Action.SCORE, Action.DOWNGRADE)
_SCORE_FIELDS = ("vector", "decided_severity")  # An event's `after` holds only the fields that it changed.


def why_not_second_person(case: FindingCase, approver: User) -> str:
    """Empty if this person may approve the finding."""
    if case.project.works_alone:
        return ""
    promotion = case.promotion if case.finding.state == FindingState.PROMOTED else None
    if promotion and promotion.by_id == approver.pk:
        return "You promoted it."
    if (edit := case.latest(Action.EDIT_ADVISORY)) and edit.by_id == approver.pk:
        return "You were the last to edit its advisory."
    if promotion and any(
        event.by_id == approver.pk and event.pk > promotion.pk and event.after.keys() & _SCORE_FIELDS
        for event in case.effective(*_SCORING)
    ):
        return "You changed its score after the promotion."
    return ""


def awaiting_approval(accesses: Sequence[ProjectAccess]) -> QuerySet[Finding]:
    """The promoted findings of these projects that their one user may approve."""
    projects = [access.project for access in accesses if access.can_approve]
    if not projects:
        return Finding.objects.none()
    promoted = Finding.objects.filter(IS_HEAD, project__in=projects, state=FindingState.PROMOTED).alias(
        promotion=_latest(Action.PROMOTE), edit=_latest(Action.EDIT_ADVISORY)
    )
    rescored = Q(action__in=_SCORING, pk__gt=OuterRef("promotion"), after__has_any_keys=_SCORE_FIELDS)
    own = events_not_undone().filter(
        Q(pk=OuterRef("promotion")) | Q(pk=OuterRef("edit")) | rescored, finding=OuterRef("pk"), by=accesses[0].user
    )
    alone = [project for project in projects if project.works_alone]
    return promoted.filter(Q(project__in=alone) | ~Exists(own))


def _latest(action: Action) -> Subquery:
    return Subquery(events_not_undone().filter(finding=OuterRef("pk"), action=action).order_by("-id").values("pk")[:1])
