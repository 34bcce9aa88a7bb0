from django.contrib.auth.models import User
from django.db import transaction

from findings.access import LARGEST_ID
from findings.evidence.merged_groups import group_of
from findings.models import Event, Unknown
from findings.triage.awaited_unknown import awaited_unknown
from findings.triage.locked_finding import deciding
from findings.unknowns.locked_unknown import LockedUnknown
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import Action, UnknownAction, UnknownState


@transaction.atomic
def answer(finding_id: int, *, by: User, version: int, reason: str) -> Event:
    """Hands a waiting finding back. Words settle a lack of context; a test stays open until it has a result."""
    # Unknowns are locked before their finding, everywhere.
    list(
        Unknown.objects.filter(finding__in=group_of(min(finding_id, LARGEST_ID)))
        .select_for_update(no_key=True)
        .order_by("id")
    )
    with deciding(finding_id, Action.ANSWER, by=by, version=version) as case:
        require_text(reason, "The answer is empty.")
        question = awaited_unknown(case)
        if question is None or not question.is_open:
            return case.record("answered", reason)
        locked = LockedUnknown(case.access, question)
        if question.is_test:
            summary = f"handed finding #{finding_id} back with no result; {locked.name} stays open"
            locked.record(UnknownAction.ANSWER, summary, reason)
        else:
            summary = f"answered {locked.name}"
            locked.record(
                UnknownAction.ANSWER, summary, reason, state=UnknownState.ANSWERED, answer=clean_user_text(reason)
            )
        return case.record(summary, reason)
