"""The files that an import must read besides those that its report cites, so that CI can leave the rest out."""

from collections.abc import Iterable

from django.db.models import FilteredRelation, Q, QuerySet

from findings.evidence.exhibits import exhibits_from_json, finding_exhibits
from findings.importing.rechecking import followed_findings
from findings.models import Finding, PinnedSource, Project
from findings.source import file_lists
from verifier.code_syntax import kind_of
from verifier.sources import Source
from verifier.vocabulary import Presence


def wanted_files(project: Project, tree: Source, series: Iterable[tuple[str, str]]) -> list[str]:
    """`series` holds each tool with its scope. Only the hashes of `tree` are read."""
    wanted: set[str] = set()
    followed = followed_findings(project).values_list("tool", "scope").distinct()
    for tool, scope in {*series, *followed}:
        known = project.findings.filter(tool=tool, scope=scope)
        cited = _cited_files(known)
        tree.cover([path for path, _ in cited])
        wanted |= {path for path, digest in cited if path in tree.sizes and tree.sha256(path) != digest}
        # Code that left its file may stand in any new or changed file of the same kind.
        kinds = {kind_of(path) for path, _ in cited}
        alike = {file for file in tree.manifest if kind_of(file.path) in kinds}
        for earlier in _earlier_sources(project, known, tool, scope) if alike else ():
            wanted |= {file.path for file in alike.difference(file_lists.files_of(earlier))}
    return sorted(path for path in wanted if not tree.why_private(path))


def _cited_files(known: QuerySet[Finding]) -> set[tuple[str, str]]:
    rows = known.values_list("track__anchoring__exhibits", "added", "track__reanchored").iterator()
    return {
        (each.exhibit.path, each.exhibit.sha256)
        for exhibits, added, reanchored in rows
        for each in finding_exhibits(exhibits_from_json(exhibits), None, added, reanchored)
    }


def _earlier_sources(project: Project, known: QuerySet[Finding], tool: str, scope: str) -> QuerySet[PinnedSource]:
    """The trees against which `findings.importing.missing_findings` judges a finding that is left out."""
    not_gone = known.filter(branch="", presence__in=[Presence.PRESENT, Presence.UNREPORTED]).alias(
        absence=FilteredRelation("absences", condition=Q(absences__branch=""))
    )
    previous = project.runs.filter(tool=tool, scope=scope, branch="").order_by("-scanned_at", "-id").first()
    unpinned = Q(absence__isnull=False, absence__last_seen__source=None)
    if previous is None or previous.source_id is None:
        unpinned |= Q(absence__isnull=True)
    trees = {
        previous.source_id if previous else None,
        *not_gone.values_list("absence__last_seen__source", flat=True).distinct(),
        *not_gone.filter(unpinned).values_list("track__anchoring__run__source", flat=True).distinct(),
    }
    return project.sources.filter(id__in=[each for each in trees if each]).order_by("digest").distinct("digest")
