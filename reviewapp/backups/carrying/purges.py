"""What was purged is purged again, and a name that was reserved stays so."""

from collections.abc import Iterator

from findings.access import ProjectAccess
from findings.db.bulk import reserve_ids, run_sql
from findings.importing.project_masking import mask_in_project
from findings.masking.ownership import owned_rows
from findings.masking.purged_text import PurgedText
from findings.masking.stored_text import rows_with_text
from findings.masking.text_fields import rewrite_text
from findings.models import Project, ProjectEvent
from findings.projects.actions.accounts import operator
from findings.projects.actions.projects import OPENED_TO_THE_PUBLIC
from findings.upkeep.actions.purge_project import PURGED_THE_PROJECT, delete_project
from findings.upkeep.actions.purge_text import purge_text
from findings.upkeep.purging.temporary_indexes import references_indexed
from findings.vocabulary import MemberRole
from reviewapp.backups.carrying.people import People
from reviewapp.backups.carrying.rows import copy_row
from reviewapp.backups.carrying.snapshot import ProjectSnapshot

_PIECES_AT_ONCE = 100


def carry_purged_text(old: ProjectSnapshot, project: Project, people: People) -> Iterator[str]:
    """A purge keeps only traces of its text. They find it again in the restored rows."""
    done = set(project.purges.values_list("at", flat=True))
    later = [purge for purge in old.purges if purge.at not in done]
    if not later:
        return
    copies = [copy_row(purge, project_id=project.pk, by_id=people.author(purge.by_id)) for purge in later]
    by = next((each.by for each in reversed(copies) if each.by_id), None) or operator()
    access, (pieces, secrets) = ProjectAccess(by, project, MemberRole.OWNER), _masked_texts(project)
    if secrets:
        mask_in_project(project, secrets, by=None)
    for start in range(0, len(pieces), _PIECES_AT_ONCE):
        text = "\n".join(pieces[start : start + _PIECES_AT_ONCE])
        purge_text(access, text=text, reason="A restore brought it back.")
    yield "purged text stays purged."


def carry_log(log: list[ProjectEvent], project_id: int, people: People) -> None:
    stored = set(ProjectEvent.objects.filter(project=project_id).values_list("at", "summary"))
    for event in log:
        if (event.at, event.summary) not in stored:
            copy_row(event, project_id=project_id, by_id=people.author(event.by_id))


def carry_absent_project(log: list[ProjectEvent], people: People) -> Iterator[str]:
    """For a project that was purged, or that the backup lacks. Its log is what reserves its name."""
    slug = log[0].slug
    purged = any(event.summary.startswith(PURGED_THE_PROJECT) for event in log)
    was_public = any(event.summary == OPENED_TO_THE_PUBLIC for event in log)
    project_id = ProjectEvent.objects.filter(slug=slug, at=log[0].at).values_list("project", flat=True).first()
    if purged and project_id and (project := Project.objects.filter(pk=project_id).first()):
        run_sql("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED")  # No index is built over pending checks.
        with references_indexed([rows.model for rows in owned_rows(project)]):
            delete_project(project)
        yield f"{slug} stays purged."
    namesakes = Project.objects.filter(slug__iexact=slug)
    if purged or (was_public and not namesakes.exists()):
        carry_log(log, project_id or reserve_ids(Project, 1)[0], people)
    if (
        purged
        and was_public
        and not people.same_installation
        and namesakes.filter(is_public=True).update(is_public=False)
    ):
        yield f"{slug}: its public pages are closed, as a purged project published under that name."


def _masked_texts(project: Project) -> tuple[list[str], list[str]]:
    """Of the restored rows: what owners purged, and what claims gave away."""
    purged, pieces, secrets = PurgedText(project.pk), set[str](), set[str]()

    def collect(text: str) -> str:
        for found, more in zip((pieces, secrets), purged.found_in(text), strict=True):
            found |= more
        return text

    for rows in rows_with_text(project):
        for values in rows.values().iterator():
            rewrite_text(values, collect)
    return sorted(pieces), sorted(secrets)
