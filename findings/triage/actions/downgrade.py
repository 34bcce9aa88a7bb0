from django.contrib.auth.models import User

from findings.errors import Refused
from findings.models import Event
from findings.models.events import FindingFields
from findings.triage.locked_finding import deciding
from findings.user_text import require_text
from findings.vocabulary import Action
from verifier.vocabulary import Severity


def downgrade(finding_id: int, *, by: User, version: int, severity: Severity, reason: str) -> Event:
    with deciding(finding_id, Action.DOWNGRADE, by=by, version=version) as case:
        current = case.finding.severity
        if severity.rank >= current.rank:
            raise Refused(f"{severity.label} is not below {current.label}.")
        require_text(reason, "A downgrade needs a reason.")
        return case.record(
            f"downgraded it from {current} to {severity}", reason, sets=FindingFields(decided_severity=severity)
        )
