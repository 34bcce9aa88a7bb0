"""Switching remediation on, and what sets its deadlines. Each change reaches the clocks that already run."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from findings.access import Access
from findings.models import Project
from findings.models.remediation import Exploited, Terms
from findings.projects.actions.projects import log
from findings.remediation.sync_clocks import cover
from findings.vocabulary import MemberRole
from verifier.kev import Catalogue
from verifier.text import count


def switch_remediation(access: Access, *, on: bool) -> None:
    project = access.require(MemberRole.OWNER).project
    with transaction.atomic():
        if Project.objects.filter(pk=project.pk, remediates=not on).update(remediates=on):
            log(project, access.user, f"switched remediation {'on' if on else 'off'}")
    project.remediates = on
    _reach_clocks(project)


def set_terms(access: Access, **given: Any) -> None:
    project = access.require(MemberRole.OWNER).project
    with transaction.atomic():
        terms = _held_terms(project)
        if changed := {name: value for name, value in given.items() if getattr(terms, name) != value}:
            Terms.objects.filter(pk=terms.pk).update(**changed)
            words = (f"{name.replace('_', ' ')} {'none' if v in (None, '') else v}" for name, v in changed.items())
            log(project, access.user, "set the terms of remediation: " + ", ".join(words))
    _reach_clocks(project)


def load_kev(project: Project, catalogue: Catalogue, *, by: User | None) -> int:
    """Replaces the project's copy, and returns how many of its findings the new one lists."""
    with transaction.atomic():
        terms = _held_terms(project)
        project.exploited.all().delete()
        Exploited.objects.bulk_create(Exploited(project=project, cve=c, due_on=d) for c, d in catalogue.due.items())
        terms.kev_loaded_at, terms.kev_version, terms.kev_entries = (
            timezone.now(),
            catalogue.version,
            len(catalogue.due),
        )
        terms.save()
        log(project, by, f"loaded a KEV catalogue of {count(terms.kev_entries, 'entry', 'entries')}")
    _reach_clocks(project)
    listed = project.exploited.values("cve")
    claimed, disclosed = project.findings.exclude(cve=""), project.findings.filter(disclosure__cve__in=listed)
    return claimed.filter(cve__in=listed).values("pk").union(disclosed.values("pk")).count()


def _held_terms(project: Project) -> Terms:
    return Terms.objects.select_for_update().get_or_create(project=project)[0]


def _reach_clocks(project: Project) -> None:
    """Outside the change's transaction, so that no lock is held for long. After a crash the next tick does it."""
    if project.remediates:
        cover(project)
