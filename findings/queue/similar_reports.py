"""The likeness of a project's written reports. It is worked out from their masked text on demand, and never stored."""

from functools import lru_cache

from django.db.models import Count, Max, QuerySet, Sum
from msgspec import convert

from findings.evidence.exhibits import exhibits_from_json
from findings.models import Finding, Project
from verifier import limits
from verifier.report import WRITTEN_FORMAT, Writing
from verifier.vocabulary import Presence
from verifier.written.similarity import SimilarReports, report_text

SHOWN = 5
_CLAIM = "track__anchoring__discovery__"


def written_findings(project_id: int) -> QuerySet[Finding]:
    return Finding.objects.filter(project=project_id, tool=WRITTEN_FORMAT).exclude(presence=Presence.SET_ASIDE)


def similar_reports(project: Project) -> SimilarReports:
    """Of its latest reports, as many as one batch may hold. A new report, a new anchoring or a purge renews it."""
    state = written_findings(project.pk).aggregate(Count("id"), Sum("track__anchoring"))
    return _similar_reports(project.pk, (*state.values(), *project.purges.aggregate(Count("id"), Max("id")).values()))


@lru_cache(maxsize=2)
def _similar_reports(project_id: int, state: tuple[object, ...]) -> SimilarReports:
    columns = ("id", "title", f"{_CLAIM}claim", f"{_CLAIM}details", "track__anchoring__exhibits")
    rows = written_findings(project_id).order_by("-id").values_list(*columns)[: limits.WRITTEN_BATCH]
    return SimilarReports(
        [
            report_text(pk, title, claim, convert(details, Writing), exhibits_from_json(exhibits))
            for pk, title, claim, details, exhibits in rows.iterator(200)
            if details
        ]
    )


def similar_ids(finding: Finding) -> list[int]:
    """Its likely duplicates, best first. Empty unless it is a written report."""
    index = similar_reports(finding.project) if finding.tool == WRITTEN_FORMAT else None
    return index.likeliest(finding.pk, SHOWN) if index and finding.pk in index.reports else []
