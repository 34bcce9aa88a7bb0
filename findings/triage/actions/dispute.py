from django.contrib.auth.models import User

from findings.models import Event
from findings.triage.locked_finding import deciding
from findings.user_text import require_text
from findings.vocabulary import Action


def dispute(finding_id: int, *, by: User, version: int, reason: str) -> Event:
    with deciding(finding_id, Action.DISPUTE, by=by, version=version) as case:
        return case.record("disputed it", require_text(reason, "A dispute needs a reason."))
