from django.contrib.auth.models import User

from findings.errors import Refused
from findings.evidence.cvss_rubric import score_of
from findings.ledger.event_data import PromoteData
from findings.models import Event
from findings.models.events import FindingFields
from findings.triage.locked_finding import deciding
from findings.vocabulary import Action


def promote(
    finding_id: int, *, by: User, version: int, reason: str = "", vector: str = "", bulk: bool = False
) -> Event:
    """`bulk` says that the person did not have this finding's lines in view."""
    with deciding(finding_id, Action.PROMOTE, by=by, version=version) as case:
        severity, scored = case.finding.severity, case.finding.vector
        if vector:
            rubric = score_of(vector)
            # The same vector again keeps a downgrade that was made since.
            severity, scored = severity if rubric.vector == scored else rubric.severity, rubric.vector
        elif case.shown_severity == "not_stated":
            raise Refused(f"#{finding_id} states no severity. Score it on its own page, and promote it there.")
        return case.record(
            f"promoted it at {severity}" + (", in bulk" if bulk else ""),
            reason,
            PromoteData(severity, bulk),
            sets=FindingFields(decided_severity=severity, vector=scored),
        )
