from django.contrib.auth.models import User
from django.db import transaction

from findings.ledger.close_unknowns import why_not_closed_by
from findings.ledger.unknown_proofs import WrittenAnswer
from findings.models import Event
from findings.triage.awaited_unknown import awaited_unknown
from findings.triage.locked_finding import deciding, lock_unknowns_of
from findings.unknowns.answer_files import FileChoice
from findings.unknowns.locked_unknown import LockedUnknown
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import Action, UnknownAction


@transaction.atomic
def answer(finding_id: int, *, by: User, version: int, reason: str, seen: str = "") -> Event:
    """Hands a waiting finding back. Words settle a lack of context; a test stays open until it has a result.

    `version` stands for the question as it was asked. One that was retyped since also needs its digest, `seen`.
    """
    lock_unknowns_of(finding_id)
    with deciding(finding_id, Action.ANSWER, by=by, version=version) as case:
        require_text(reason, "The answer is empty.")
        question = awaited_unknown(case)
        if question is None or not question.is_open:
            return case.record("answered", reason)
        locked = LockedUnknown(case.access, question)
        asked = case.latest(Action.ASK)
        if seen or (asked and question.events.filter(step=UnknownAction.RETYPE, at__gte=asked.at).exists()):
            locked.require_same_question(seen)
        proof = WrittenAnswer(by, clean_user_text(reason, case.project.pk), FileChoice().pinned_for(locked))
        if why_not_closed_by(proof, question):
            summary = f"handed finding #{finding_id} back with no result; {locked.name} stays open"
            locked.record(UnknownAction.ANSWER, summary, reason)
        else:
            summary = locked.close(proof).summary
        return case.record(summary, reason)
