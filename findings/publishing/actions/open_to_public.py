from django.db import transaction

from findings.access import ProjectAccess
from findings.models import Project
from findings.projects.actions.projects import log_project_event
from findings.vocabulary import MemberRole


@transaction.atomic
def open_to_public(access: ProjectAccess, *, public: bool) -> None:
    project = access.require(MemberRole.OWNER).project
    if Project.objects.filter(pk=project.pk, is_public=not public).update(is_public=public):
        log_project_event(project, access.user, f"{'opened' if public else 'closed'} the public advisory page")
