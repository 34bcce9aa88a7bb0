import pgtrigger
from django.core.files.storage import default_storage
from django.db import transaction

from findings.access import ProjectAccess
from findings.db.bulk import run_sql
from findings.db.locks import LockKind, advisory_lock
from findings.errors import NotFound, Refused
from findings.masking.ownership import owned_rows
from findings.models import Project
from findings.models.jobs import UNFINISHED
from findings.projects.actions.projects import log_project_event
from findings.source.index.cache import clear_cache
from findings.source.stored_files import project_files
from findings.upkeep.purging.temporary_indexes import references_indexed
from findings.user_text import require_text
from findings.vocabulary import MemberRole

PURGED_THE_PROJECT = "purged the project"


def purge_project(access: ProjectAccess, *, slug: str, reason: str) -> None:
    """Deletes every row and stored file of a project. Its log of settings stays, which reserves a public slug."""
    project = access.require(MemberRole.OWNER).project
    if slug.strip() != project.slug:
        raise Refused(f"Nothing was purged. To purge this project, type its short name: {project.slug}.")
    require_text(reason, "A purge needs a reason.")
    if project.jobs.filter(state__in=UNFINISHED).exists():
        raise Refused("A job of this project is still under way. Let it end, or cancel it on the Runs page.")
    with advisory_lock(LockKind.PURGE, 0, wait=False) as alone:
        if not alone:
            raise Refused("Another project is being purged. Try again when that is done.")
        with (
            references_indexed([rows.model for rows in owned_rows(project)]),
            advisory_lock(LockKind.IMPORT, project.pk),
        ):
            _delete(access, reason)


@transaction.atomic
def _delete(access: ProjectAccess, reason: str) -> None:
    project = access.project
    # These locks make decisions that are under way end first, and later ones find nothing.
    run_sql("SELECT count(*) FROM (SELECT FROM findings_finding WHERE project_id = %s FOR UPDATE) AS held", project.pk)
    if not Project.objects.select_for_update().filter(pk=project.pk):
        raise NotFound
    counts = f"findings: {project.findings.count():,}; publications: {project.publications.count():,}"
    log_project_event(project, access.user, f"{PURGED_THE_PROJECT} ({counts})", reason)
    delete_project(project)


def delete_project(project: Project) -> None:
    """The caller holds a transaction, and sees to the record of the purge."""
    with pgtrigger.ignore():
        for rows in owned_rows(project):
            rows._raw_delete(rows.db)
    run_sql("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED")
    # Before the commit: a crash here leaves a project that can be purged again, and no file that nothing names.
    clear_cache(project.pk)
    for name in project_files(project.pk):
        default_storage.delete(name)
