from django.contrib.auth.models import User

from findings.evidence.cvss_rubric import score_of
from findings.models import Event
from findings.models.events import FindingFields
from findings.triage.locked_finding import deciding
from findings.user_text import require_text
from findings.vocabulary import Action


def score(finding_id: int, *, by: User, version: int, vector: str, reason: str = "") -> Event:
    with deciding(finding_id, Action.SCORE, by=by, version=version) as case:
        rubric = score_of(require_text(vector, "Answer the rubric's questions, or paste a CVSS vector."))
        summary = f"scored it {rubric.score} ({rubric.severity})"
        return case.record(summary, reason, sets=FindingFields(decided_severity=rubric.severity, vector=rubric.vector))
