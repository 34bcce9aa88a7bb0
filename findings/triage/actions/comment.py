from django.contrib.auth.models import User

from findings.models import Event
from findings.triage.locked_finding import deciding
from findings.user_text import require_text
from findings.vocabulary import Action


def comment(finding_id: int, *, by: User, reason: str) -> Event:
    with deciding(finding_id, Action.COMMENT, by=by) as case:
        return case.record("commented", require_text(reason, "The comment is empty."))
