from django.db import transaction

from findings.access import ProjectAccess
from findings.errors import Refused
from findings.models import Project, ProjectEvent
from findings.projects.actions.projects import log_project_event
from findings.vocabulary import MemberRole

_OPENED = "opened the public advisory page"


@transaction.atomic
def open_to_public(access: ProjectAccess, *, public: bool) -> None:
    project = access.require(MemberRole.OWNER).project
    if Project.objects.filter(pk=project.pk, is_public=not public).update(is_public=public):
        if public and _address_was_anothers(project):
            raise Refused(f"A purged project published its advisories as {project.slug}, so no other can.")
        log_project_event(project, access.user, _OPENED if public else "closed the public advisory page")


def _address_was_anothers(project: Project) -> bool:
    """Release 0.1.0 let a project take the name of a purged one."""
    opened = ProjectEvent.objects.filter(slug__iexact=project.slug, summary=_OPENED)
    return opened.exclude(project__in=Project.objects.all()).exists()
