from django.contrib.auth.models import User

from findings.models import Event
from findings.models.events import FindingFields
from findings.triage.locked_finding import deciding
from findings.vocabulary import Action


def reopen(finding_id: int, *, by: User, version: int, reason: str = "") -> Event:
    with deciding(finding_id, Action.REOPEN, by=by, version=version) as case:
        return case.record("reopened it", reason, sets=FindingFields(failed_gate=""))
