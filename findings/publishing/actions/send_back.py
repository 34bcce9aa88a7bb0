from django.contrib.auth.models import User

from findings.ledger.event_data import CommentData
from findings.models import Event
from findings.triage.locked_finding import deciding
from findings.triage.mentions import mentions_in
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import Action


def send_back(finding_id: int, *, by: User, version: int, reason: str) -> Event:
    """Returns a promotion to its author. The score and the advisory's draft stay."""
    with deciding(finding_id, Action.SEND_BACK, by=by, version=version) as case:
        text = clean_user_text(require_text(reason, "Say what must change before it is published."), case.project.pk)
        named = mentions_in(text, case.project)
        return case.record("sent it back" + named.remark, text, CommentData(named.ids))
