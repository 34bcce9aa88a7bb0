"""What waits for one person, across their projects."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from findings.access import ProjectAccess
from findings.models import Event, Finding
from findings.vocabulary import Action, FindingState


def assigned(accesses: Sequence[ProjectAccess]) -> QuerySet[Finding]:
    if not accesses:
        return Finding.objects.none()
    undecided = [FindingState.OPEN, FindingState.WAITING, FindingState.PROMOTED, FindingState.DISPUTED]
    return _within(accesses).filter(assignee=accesses[0].user, state__in=undecided)


def disputes(accesses: Sequence[ProjectAccess]) -> QuerySet[Finding]:
    return _within([access for access in accesses if access.can_review]).filter(state=FindingState.DISPUTED)


def approvals(accesses: Sequence[ProjectAccess]) -> QuerySet[Finding]:
    """Promoted by somebody else, or in a project that works alone."""
    approving = [access for access in accesses if access.can_approve]
    if not approving:
        return Finding.objects.none()
    undone = Event.objects.filter(finding=OuterRef("finding"), action=Action.UNDO, version=OuterRef("version") + 1)
    promotions = Event.objects.filter(~Exists(undone), finding=OuterRef("pk"), action=Action.PROMOTE)
    promoted = _within(approving).filter(state=FindingState.PROMOTED)
    promoted = promoted.alias(promoter=Subquery(promotions.order_by("-id").values("by")[:1]))
    alone = [access.project.pk for access in approving if access.project.works_alone]
    return promoted.filter(Q(project__in=alone) | ~Q(promoter=approving[0].user.pk))


def _within(accesses: Sequence[ProjectAccess]) -> QuerySet[Finding]:
    return Finding.objects.filter(project__in=[access.project.pk for access in accesses], merged_into=None)
