from django.contrib.auth.models import User

from findings.ledger.event_data import CommentData
from findings.models import Event
from findings.triage.locked_finding import deciding
from findings.triage.mentions import mentions_in
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import Action


def comment(finding_id: int, *, by: User, reason: str) -> Event:
    with deciding(finding_id, Action.COMMENT, by=by) as case:
        text = clean_user_text(require_text(reason, "The comment is empty."), case.project.pk)
        named = mentions_in(text, case.project)
        return case.record("commented" + named.remark, text, CommentData(named.ids))
