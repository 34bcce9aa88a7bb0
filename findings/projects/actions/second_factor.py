"""Requiring a second factor in a project, and resetting one that a person has lost."""

from allauth.mfa.models import Authenticator
from django.contrib.auth.models import User
from django.db import transaction

from findings.access import ProjectAccess, has_second_factor
from findings.errors import Refused
from findings.models import Project
from findings.projects.actions.end_sessions import end_sessions
from findings.projects.actions.projects import log_project_event
from findings.vocabulary import MemberRole


@transaction.atomic
def require_second_factor(access: ProjectAccess, *, required: bool) -> None:
    project = access.require(MemberRole.OWNER).project
    if required and not has_second_factor(access.user):
        raise Refused("Set up your own second factor first, under Account: otherwise you would lose these settings.")
    projects = Project.objects.filter(pk=project.pk, requires_second_factor=not required)
    if projects.update(requires_second_factor=required):
        log_project_event(
            project, access.user, f"{'required' if required else 'stopped requiring'} a second factor of approvers"
        )


@transaction.atomic
def reset_second_factor(user: User) -> None:
    if not Authenticator.objects.filter(user=user).delete()[0]:
        raise Refused(f"{user.username} has no second factor.")
    end_sessions(user)
    for project in Project.objects.filter(memberships__user=user):
        log_project_event(project, None, f"reset the second factor of {user.username}")
