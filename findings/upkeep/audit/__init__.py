"""Recomputes from the append-only rows all that is derived from them, and names what differs."""

from collections.abc import Iterator

from findings.db.snapshot import snapshot
from findings.models import Project
from findings.upkeep.audit.difference import Difference
from findings.upkeep.audit.digests import audit_excerpts, audit_publications
from findings.upkeep.audit.guards import audit_guards
from findings.upkeep.audit.summaries import audit_summaries

__all__ = ["Difference", "audit_guards", "audit_project"]


def audit_project(project: Project) -> list[Difference]:
    with snapshot():
        return list(_differences(project))


def _differences(project: Project) -> Iterator[Difference]:
    yield from audit_summaries(project)
    yield from audit_publications(project)
    yield from audit_excerpts(project)
