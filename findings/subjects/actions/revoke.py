from django.contrib.auth.models import User

from findings.errors import Refused
from findings.models import Event
from findings.models.events import FindingFields
from findings.triage.locked_finding import deciding
from findings.user_text import require_text
from findings.vocabulary import Action


def record_revocation(finding_id: int, *, by: User, version: int, reason: str, take_back: bool = False) -> Event:
    """Closes a secret's finding, or takes that back. Its state stays, and so does what runs say of it."""
    with deciding(finding_id, Action.REVOKE, by=by, version=version) as case:
        revoked = not take_back
        if not case.subject.revocable:
            raise Refused("Only a secret can be revoked.")
        if case.finding.revoked == revoked:
            raise Refused(f"The secret is {'already' if revoked else 'not'} recorded as revoked.")
        require_text(reason, "Say where and how it was revoked." if revoked else "Say why the secret may still work.")
        summary = "recorded that the secret was revoked" if revoked else "took back that the secret was revoked"
        return case.record(summary, reason, sets=FindingFields(revoked=revoked))
