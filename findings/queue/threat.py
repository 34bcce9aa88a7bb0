"""How likely a finding's CVE is to be exploited. Within a severity, that orders the queue.

`Finding.threat` is `KNOWN_EXPLOITED` for a CVE on CISA's list, and else its EPSS score in thousandths.
"""

from datetime import date
from typing import NamedTuple

from findings.db.bulk import run_sql
from findings.models.epss import EpssScore
from findings.models.findings import KNOWN_EXPLOITED
from findings.models.remediation import Exploited

LOWEST_SCORE = 0.01  # Most CVEs score less, and should not stand before all findings that have none.
_BATCH = 2000
_OUTDATED = f"""
    SELECT id, due FROM (
        SELECT finding.id, finding.threat, CASE
            WHEN listed.cve IS NOT NULL THEN {KNOWN_EXPLOITED}
            WHEN epss.score >= {LOWEST_SCORE} THEN round(epss.score * 1000)::int ELSE 0
        END AS due
        FROM findings_finding AS finding
        LEFT JOIN findings_exploited AS listed ON listed.project_id = finding.project_id AND listed.cve = finding.cve
        LEFT JOIN findings_epssscore AS epss ON epss.cve = finding.cve COLLATE "C"
        WHERE finding.project_id = %s AND (finding.cve <> '' OR finding.threat <> 0)
    ) AS rated WHERE threat <> due ORDER BY id
"""
_UPDATE = """
    UPDATE findings_finding SET threat = due FROM unnest(%s::int8[], %s::int[]) AS rated (finding_id, due)
    WHERE id = finding_id
"""


class Threat(NamedTuple):
    listed_due: date | None  # CISA's due date, if it is on the list.
    epss: EpssScore | None


def refresh_threat(project_id: int) -> None:
    """Call it outside a transaction: each batch is then its own, so a decision waits for one at most."""
    if not (EpssScore.objects.exists() or Exploited.objects.filter(project=project_id).exists()):
        return
    rows = run_sql(_OUTDATED, project_id)
    for start in range(0, len(rows), _BATCH):
        run_sql(_UPDATE, *map(list, zip(*rows[start : start + _BATCH], strict=True)))


def threat_of(project_id: int, cve: str) -> Threat:
    listed = Exploited.objects.filter(project=project_id, cve=cve).values_list("due_on", flat=True)
    return Threat(listed.first(), EpssScore.objects.filter(cve=cve).first()) if cve else Threat(None, None)


def threat_label(threat: int) -> str:
    return "known exploited" if threat == KNOWN_EXPLOITED else f"EPSS {threat / 10:.0f}%" if threat else ""
