from django.contrib.auth.models import User

from findings.errors import Forbidden
from findings.models import Event
from findings.models.events import FindingFields
from findings.triage.disputes import state_before
from findings.triage.locked_finding import deciding
from findings.vocabulary import Action


def withdraw(finding_id: int, *, by: User, version: int, reason: str = "") -> Event:
    with deciding(finding_id, Action.WITHDRAW, by=by, version=version) as case:
        if not case.dispute or case.dispute.by_id != by.pk:
            raise Forbidden("Only the person who raised a dispute can withdraw it.")
        return case.record("withdrew the dispute", reason, sets=FindingFields(state=state_before(case, case.dispute)))
