"""What waits for one person, across their projects."""

from collections.abc import Sequence

from django.db.models import QuerySet

from findings.access import ProjectAccess
from findings.evidence.merged_groups import IS_HEAD
from findings.models import Finding
from findings.vocabulary import FindingState


def assigned(accesses: Sequence[ProjectAccess]) -> QuerySet[Finding]:
    if not accesses:
        return Finding.objects.none()
    undecided = [FindingState.OPEN, FindingState.WAITING, FindingState.PROMOTED, FindingState.DISPUTED]
    return _within(accesses).filter(assignee=accesses[0].user, state__in=undecided)


def disputes(accesses: Sequence[ProjectAccess]) -> QuerySet[Finding]:
    return _within([access for access in accesses if access.can_review]).filter(state=FindingState.DISPUTED)


def _within(accesses: Sequence[ProjectAccess]) -> QuerySet[Finding]:
    return Finding.objects.filter(IS_HEAD, project__in=[access.project.pk for access in accesses])
