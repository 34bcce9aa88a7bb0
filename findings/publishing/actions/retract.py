from django.contrib.auth.models import User

from findings.ledger.event_data import CorrectionData
from findings.models import Event
from findings.publishing.corrections import append_correction
from findings.triage.locked_finding import deciding
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import Action, CorrectionKind


def retract(finding_id: int, *, by: User, version: int, reason: str) -> Event:
    with deciding(finding_id, Action.RETRACT, by=by, version=version) as case:
        text = clean_user_text(require_text(reason, "A retraction needs a reason."), case.project.pk)
        retraction = append_correction(case, CorrectionKind.RETRACTION, text, by)
        number = retraction.publication.number
        return case.record(f"retracted publication {number}", reason, CorrectionData(number, retraction.number))
