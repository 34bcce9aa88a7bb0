from django.db import transaction

from findings.db.bulk import copy_rows, run_sql
from findings.models import Finding, Project
from findings.models.epss import EpssScore
from findings.queue.threat import refresh_threat
from verifier.epss import EpssScores


def load_epss(scores: EpssScores) -> int:
    """Replaces the installation's copy, and returns how many findings the new one scores."""
    with transaction.atomic():
        run_sql("LOCK TABLE findings_epssscore IN EXCLUSIVE MODE")
        run_sql("DELETE FROM findings_epssscore")
        rows = ((cve, *values, scores.scored_on) for cve, values in scores.by_cve.items())
        copy_rows(EpssScore, "cve score percentile scored_on", rows)
    run_sql("ANALYZE findings_epssscore")
    for project_id in Project.objects.values_list("pk", flat=True):
        refresh_threat(project_id)
    cves = Finding.objects.exclude(cve="").filter(merged_into=None).values_list("cve", flat=True)
    return sum(cve in scores.by_cve for cve in cves.iterator())
