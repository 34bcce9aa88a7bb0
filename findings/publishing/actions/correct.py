from django.contrib.auth.models import User

from findings.evidence.cvss_rubric import score_of
from findings.ledger.event_data import CorrectionData
from findings.models import Event
from findings.models.events import FindingFields
from findings.publishing.corrections import append_correction
from findings.triage.locked_finding import deciding
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import Action, CorrectionKind


def correct(finding_id: int, *, by: User, version: int, reason: str, vector: str = "") -> Event:
    """`reason` is printed on top of the publication. A `vector` replaces its score."""
    with deciding(finding_id, Action.CORRECT, by=by, version=version) as case:
        text = clean_user_text(
            require_text(reason, "A correction needs its text: what was wrong, and what is right."), case.project.pk
        )
        score = score_of(vector) if vector.strip() else None
        correction = append_correction(case, CorrectionKind.CORRECTION, text, by, score)
        number = correction.publication.number
        return case.record(
            f"added correction {correction.number} to publication {number}"
            + (f", which is now {score.severity}" if score else ""),
            reason,
            CorrectionData(number, correction.number),
            sets=FindingFields(vector=score.vector, decided_severity=score.severity) if score else FindingFields(),
        )
