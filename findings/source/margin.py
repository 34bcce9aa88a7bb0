"""What a project knows of some files: the findings that cite them, their gaps and their unknowns."""

from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import NamedTuple

from django.db.models import Q

from findings.evidence.exhibits import StoredExhibit, active_exhibits, exhibits_from_json, finding_exhibits
from findings.models import Anchoring, Finding, Gap, Project, Unknown
from findings.vocabulary import NOT_SCANS, UnknownState
from verifier.sources.ignored import entries_for
from verifier.vocabulary import Presence

MAX_FINDINGS = 500
MAX_LISTED = 20
NEWEST_SEARCHED = 10_000  # Findings whose every exhibit is looked at. For the others, only their own file counts.

Version = tuple[str, str]  # A file's path and hash.


class Citation(NamedTuple):
    finding: Finding
    exhibit: StoredExhibit


class Citations(NamedTuple):
    by_version: dict[Version, list[Citation]]
    elsewhere: list[Finding]  # They cite one of the files, but no line of these versions.
    has_more: bool


def citations_of(project: Project, versions: Collection[Version]) -> Citations:
    paths = {path for path, _ in versions}
    newest = project.findings.order_by("-id").values("id")[:NEWEST_SEARCHED]
    cites = Q(*(Q(track__anchoring__exhibits__contains=[{"path": path}]) for path in paths), _connector=Q.OR)
    others = Finding.objects.filter(cites | Q(added__isnull=False), id__in=newest).exclude(path__in=paths)
    ids = project.findings.filter(path__in=paths).values("id").union(others.values("id"), all=True)
    rows = Finding.objects.filter(id__in=ids).exclude(presence=Presence.SET_ASIDE).defer("search")
    found = list(rows.select_related("track__anchoring").order_by("hidden", "place", "id")[: MAX_FINDINGS + 1])
    by_version, unplaced = defaultdict(list), {}

    def place(finding: Finding, exhibits: list[StoredExhibit]) -> bool:
        placed = [each for each in exhibits if each.lines and (each.path, each.sha256) in versions]
        for each in placed:
            by_version[each.path, each.sha256].append(Citation(finding, each))
        return bool(placed)

    for finding in found[:MAX_FINDINGS]:
        claimed = exhibits_from_json(finding.track.anchoring.exhibits)
        cited = active_exhibits(finding_exhibits(claimed, finding.struck, finding.added, finding.track.reanchored))
        if not place(finding, cited) and (finding.path in paths or any(each.path in paths for each in cited)):
            unplaced[finding.pk] = finding
    then = Q.create([("exhibits__contains", [{"path": path, "sha256": sha256}]) for path, sha256 in versions], Q.OR)
    earlier = Anchoring.objects.filter(then, finding__in=unplaced, run__set_aside=None).order_by("finding", "-id")
    for pk, exhibits in earlier.distinct("finding").values_list("finding", "exhibits"):
        if place(unplaced[pk], exhibits_from_json(exhibits)):
            del unplaced[pk]
    return Citations(by_version, list(unplaced.values()), len(found) > MAX_FINDINGS)


def gaps_over(project: Project, path: str) -> list[Gap]:
    """What each tool's latest scan of the main branch left out, where that takes in this file."""
    scans = project.runs.filter(sets_presence=True).exclude(origin__in=NOT_SCANS)
    latest = scans.order_by("tool", "scope", "-id").distinct("tool", "scope").values("id")
    named = list(entries_for(path))
    gaps = Gap.objects.filter(Q(path__in=named) | Q(path__regex=r"[*?\[]"), run__in=latest).select_related("run")
    listed = gaps.only("path", "kind", "detail", "run__tool").order_by("id")
    return [gap for gap in listed if gap.path in named or fnmatchcase(path, gap.path)][:MAX_LISTED]


def open_unknowns_of(project: Project, path: str) -> list[Unknown]:
    about = Q(path=path) | Q(finding__path=path) | Q(hints__contains=[path])
    return list(project.unknowns.filter(about, state=UnknownState.OPEN).order_by("place", "id")[:MAX_LISTED])
