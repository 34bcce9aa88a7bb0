from django import template

from findings.access import ProjectAccess, project_members, second_factors
from findings.vocabulary import MemberRole

register = template.Library()


@register.simple_tag
def without_second_factor(access: ProjectAccess) -> list[str]:
    """The names of the approvers and owners who have none."""
    approvers = project_members(access.project, MemberRole.APPROVER).exclude(pk__in=second_factors().values("user"))
    return list(approvers.values_list("username", flat=True))
