from django.db import transaction

from findings.access import ProjectAccess
from findings.models import Project
from findings.projects.actions.projects import OPENED_TO_THE_PUBLIC, log_project_event, require_unused_address
from findings.vocabulary import MemberRole


@transaction.atomic
def open_to_public(access: ProjectAccess, *, public: bool) -> None:
    project = access.require(MemberRole.OWNER).project
    if Project.objects.filter(pk=project.pk, is_public=not public).update(is_public=public):
        if public:  # Release 0.1.0 let a project take the name of a purged one.
            require_unused_address(project.slug)
        log_project_event(project, access.user, OPENED_TO_THE_PUBLIC if public else "closed the public advisory page")
