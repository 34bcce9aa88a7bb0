"""The outcome of a finding's latest runtime test, for rows, filters and exports."""

from django.db.models import Q, TextField
from django.db.models.expressions import RawSQL

from findings.ledger.undone import EVENTS_NOT_UNDONE

# Not a result of a retest, of probes that were set aside, or of code that has been rewritten since.
_LATEST = f"""(
    SELECT result.outcome FROM findings_unknown AS test
    JOIN findings_runtimeresult AS result ON result.unknown_id = test.id
    WHERE test.finding_id = ANY(
            ARRAY(SELECT id FROM findings_finding AS merged WHERE merged.merged_into_id = findings_finding.id)
            || findings_finding.id
        )
        AND test.fix_version = '' AND result.probes_digest IN ('', test.probes_digest) AND NOT EXISTS (
            SELECT FROM {EVENTS_NOT_UNDONE} AS change WHERE change.finding_id = findings_finding.id
                AND change.action = 'evidence_changed' AND change.data->'rewritten' = 'true' AND change.at > result.at
        )
    ORDER BY result.id DESC LIMIT 1
)"""
_WITH_OUTCOME = f"""
    SELECT id FROM findings_finding WHERE id IN (
        SELECT coalesce(own.merged_into_id, own.id) FROM findings_runtimeresult AS once
        JOIN findings_unknown AS tested ON tested.id = once.unknown_id
        JOIN findings_finding AS own ON own.id = tested.finding_id WHERE once.outcome = %s
    ) AND {_LATEST} = %s
"""

TEST_OUTCOME = RawSQL(_LATEST, (), TextField())


def has_outcome(outcome: str) -> Q:
    return Q(pk__in=RawSQL(_WITH_OUTCOME, (outcome, outcome)))
