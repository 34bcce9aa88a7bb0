from django.db import transaction

from findings.access import Access
from findings.models import Project
from findings.projects.actions.projects import log
from findings.vocabulary import MemberRole


@transaction.atomic
def open_to_public(access: Access, *, public: bool) -> None:
    project = access.require(MemberRole.OWNER).project
    if Project.objects.filter(pk=project.pk, is_public=not public).update(is_public=public):
        log(project, access.user, f"{'opened' if public else 'closed'} the public advisory page")
