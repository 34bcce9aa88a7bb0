from django.contrib.auth.models import User

from findings.access import access_finding
from findings.errors import NotFound, Refused
from findings.models.scorecard import AnswerKey, Overrule
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import MemberRole


def overrule(key: AnswerKey, position: int, finding_id: int, *, by: User, matches: bool, reason: str) -> Overrule:
    """Says that a finding is, or is not, this answer, whatever their lines and classes say."""
    if not key.project.findings.filter(pk=finding_id).exists():
        raise Refused(f"This project has no finding #{finding_id}.")
    access, finding = access_finding(by, finding_id)
    access.require(MemberRole.REVIEWER)
    if not 0 <= position < len(key.answers):
        raise NotFound
    return key.overrules.create(
        position=position,
        finding_id=finding.merged_into_id or finding.pk,
        matches=matches,
        reason=clean_user_text(require_text(reason, "Overruling a match needs a reason."), key.project_id),
        by=by,
    )
