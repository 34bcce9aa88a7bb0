"""The line of code that a row shows. It is read from its excerpt each time, so masking and purges need not know it."""

from django.db.models import TextField
from django.db.models.expressions import RawSQL

from findings.models.claims import ROW_DIGEST_SQL, ROW_LINE_SQL

CODE_LINE_SQL = f"""(
    SELECT {ROW_LINE_SQL} FROM findings_excerpt WHERE project_id = findings_finding.project_id AND digest = (
        SELECT {ROW_DIGEST_SQL} FROM findings_anchoring
        WHERE id = (SELECT anchoring_id FROM findings_track WHERE finding_id = findings_finding.id)
    )
)"""
CODE_LINE = RawSQL(CODE_LINE_SQL, (), TextField())
