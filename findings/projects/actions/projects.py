"""Creating a project, and changing its settings."""

import re
from typing import TypedDict, Unpack

from django.contrib.auth.models import User
from django.db import transaction

from findings.access import ProjectAccess, require_project_creator
from findings.db.bulk import digest_of
from findings.db.locks import LockKind, lock_until_commit
from findings.errors import ChangedMeanwhile, Refused
from findings.models import Project, ProjectEvent
from findings.projects.departures import rights_changed
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import MemberRole

OPENED_TO_THE_PUBLIC = "opened the public advisory page"
_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")


class ProjectSettings(TypedDict, total=False):
    name: str
    main_branch: str
    retention_days: int
    line_url: str


def check_slug(slug: str) -> None:
    if not _SLUG.fullmatch(slug):
        raise Refused(f"“{slug}” cannot name a project: use up to 60 letters, digits, hyphens and underscores.")


@transaction.atomic
def create_project(slug: str, *, by: User, name: str = "") -> Project:
    require_project_creator(by)
    check_slug(slug)
    lock_until_commit(LockKind.ACCOUNTS, 0)
    # Readers know advisories by their address and by names such as SHOP-1, in which letter case is lost.
    if Project.objects.filter(slug__iexact=slug).exists():
        raise Refused(f"The name {slug} is taken.")
    require_unused_address(slug)
    project = Project.objects.create(slug=slug, name=name.strip() or slug)
    project.memberships.create(user=by, role=MemberRole.OWNER)
    log_project_event(project, by, "created the project")
    return project


def require_unused_address(slug: str) -> None:
    """A purged project's log stays, and says whether it was ever public."""
    opened = ProjectEvent.objects.filter(slug__iexact=slug, summary=OPENED_TO_THE_PUBLIC)
    if opened.exclude(project__in=Project.objects.all()).exists():
        raise Refused(f"A project that was purged published its advisories as {slug}, so no other can.")


def log_project_event(project: Project, by: User | None, summary: str, reason: str = "") -> None:
    ProjectEvent.objects.create(
        project=project, slug=project.slug, by=by, summary=summary, reason=clean_user_text(reason, project.pk)
    )


@transaction.atomic
def change_settings(access: ProjectAccess, *, seen: str, **settings: Unpack[ProjectSettings]) -> None:
    """`seen` is the digest of the settings that the form showed."""
    project = Project.objects.select_for_update(no_key=True).get(pk=access.require(MemberRole.OWNER).project.pk)
    if seen != digest_of([getattr(project, name) for name in ProjectSettings.__annotations__]):
        raise ChangedMeanwhile
    if changed := {name: value for name, value in settings.items() if getattr(project, name) != value}:
        Project.objects.filter(pk=project.pk).update(**changed)
        log_project_event(
            project, access.user, "set " + ", ".join(f"{n.replace('_', ' ')} to “{v}”" for n, v in changed.items())
        )


@transaction.atomic
def work_alone(access: ProjectAccess, *, alone: bool, reason: str = "") -> None:
    project = access.require(MemberRole.OWNER).project
    if alone:
        require_text(reason, "Switching the second person off needs a reason.")
    if Project.objects.filter(pk=project.pk, works_alone=not alone).update(works_alone=alone):
        log_project_event(project, access.user, f"switched the second person {'off' if alone else 'on'}", reason)
        rights_changed(project)
