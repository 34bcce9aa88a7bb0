from django.contrib.auth.models import User

from findings.errors import Forbidden
from findings.ledger.unknown_proofs import WrittenAnswer
from findings.models.unknowns import UnknownEvent
from findings.triage.awaited_unknown import awaited_unknown
from findings.unknowns.answer_files import FileChoice
from findings.unknowns.detail import UnknownDetail
from findings.unknowns.locked_unknown import locked_unknown
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import FindingState, MemberRole


def answer_unknown(unknown_id: int, *, by: User, seen: str, text: str, files: FileChoice | None = None) -> UnknownEvent:
    """With no `files`, it rests on the default ones."""
    with locked_unknown(unknown_id, by=by, needed=MemberRole.TESTER, seen=seen) as locked:
        if not may_answer(locked):
            raise Forbidden("A reviewer answers this, or the person to whom it is assigned.")
        text = clean_user_text(require_text(text, "The answer is empty."), locked.access.project.pk)
        proof = WrittenAnswer(by, text, (files or FileChoice()).pinned_for(locked))
        return locked.add_to_finding_timeline(locked.close(proof))


def may_answer(locked: UnknownDetail) -> bool:
    """Any tester may answer what a finding waits for: that is the workflow's “answer”."""
    access, unknown, case = locked.access, locked.unknown, locked.case
    if access.can_review or unknown.assignee == access.user:
        return access.can_test
    asked = case is not None and case.finding.state == FindingState.WAITING and awaited_unknown(case) == unknown
    return access.can_test and asked and not unknown.is_test
