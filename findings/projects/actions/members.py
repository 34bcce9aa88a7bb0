"""Who is in a project, and with which role."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from findings.access import ProjectAccess
from findings.errors import ChangedMeanwhile, NotFound, Refused
from findings.models import Project
from findings.projects.actions.projects import log_project_event
from findings.projects.departures import release_work, rights_changed
from findings.vocabulary import MemberRole
from verifier.text import count


@transaction.atomic
def grant_role(project: Project, user: User, role: MemberRole | None, *, by: User | None) -> str:
    """Sets a role, or with None removes the person. Returns what was assigned to them and is now released, if any.

    The caller has checked that `by` may do so.
    """
    roles = dict(project.memberships.select_for_update().order_by("id").values_list("user", "role"))
    if roles.get(user.pk) == role:
        return ""
    if [holder for holder, held in roles.items() if held == MemberRole.OWNER] == [user.pk]:
        raise Refused(f"{user.username} is the project's only owner. Make someone else an owner first.")
    if role is not MemberRole.OWNER and not user.is_superuser:
        revoke_credentials(project, user, by=by)
    if role is None:
        project.memberships.filter(user=user).delete()
        log_project_event(project, by, f"removed {user.username}")
    else:
        project.memberships.update_or_create(user=user, defaults={"role": role})
        log_project_event(project, by, f"made {user.username} {'an' if role[0] in 'ao' else 'a'} {role}")
    can_work = user.is_superuser or (role and role.covers(MemberRole.TESTER))
    if released := "" if can_work else release_work(project, user):
        log_project_event(project, by, f"released {released} that {user.username} had")
    rights_changed(project, user)
    return released


def revoke_credentials(project: Project, user: User, *, by: User | None) -> None:
    """Revokes the invitations and tokens that a person made as an owner, so that they do not outlast the role."""
    project.invitations.filter(by=user, used_at=None).update(expires_at=timezone.now())
    if tokens := project.tokens.filter(by=user, revoked_at=None).update(revoked_at=timezone.now()):
        log_project_event(project, by, f"revoked {count(tokens, 'token')} that {user.username} made")


@transaction.atomic
def set_role(access: ProjectAccess, username: str, role: MemberRole | None, *, seen: str) -> str:
    """`seen` is the role that the form showed. Removing a person does not depend on it."""
    project = access.require(MemberRole.OWNER).project
    members = project.memberships.select_for_update(of=["self"]).select_related("user").order_by("id")
    if (member := next((each for each in members if each.user.username == username), None)) is None:
        raise NotFound(f"{username} is not a member of this project.")
    if role and member.role != seen:
        raise ChangedMeanwhile(f"{username} was made {member.role} after you opened this page, so nothing was changed.")
    return grant_role(project, member.user, role, by=access.user)
