from django.contrib.auth.models import User

from findings.errors import Forbidden, Refused
from findings.models.unknowns import UnknownEvent
from findings.triage.awaited_unknown import awaited_unknown
from findings.unknowns.actions.record_result import ResultSubmission, append_result
from findings.unknowns.detail import UnknownDetail
from findings.unknowns.locked_unknown import locked_unknown
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import FindingState, MemberRole, UnknownAction, UnknownState
from verifier.probes.vocabulary import EvidenceClass, ProbeVerdict


def answer_unknown(unknown_id: int, *, by: User, text: str) -> UnknownEvent:
    """A test that is answered in words gets the result "argued", and its publication says so."""
    with locked_unknown(unknown_id, by=by, needed=MemberRole.TESTER) as locked:
        if not may_answer(locked):
            raise Forbidden("A reviewer answers this, or the person to whom it is assigned.")
        locked.require_open()
        require_text(text, "The answer is empty.")
        if not locked.unknown.is_test:
            summary = f"answered {locked.name}"
            return locked.add_to_finding_timeline(
                locked.record(
                    UnknownAction.ANSWER, summary, text, state=UnknownState.ANSWERED, answer=clean_user_text(text)
                )
            )
        locked.require_tester()
        if locked.frozen:
            raise Refused(f"Test {unknown_id} has frozen probes, so its answer is a result of those.")
        seen_by = EvidenceClass.AUTHOR if locked.involvement_of(by) else EvidenceClass.INDEPENDENT
        return append_result(
            locked, ResultSubmission("None.", "Nothing was run.", seen_by, notes=text, outcome=ProbeVerdict.ARGUED)
        )


def may_answer(locked: UnknownDetail) -> bool:
    """Any tester may answer what a finding waits for: that is the workflow's “answer”."""
    access, unknown, case = locked.access, locked.unknown, locked.case
    if access.can_review or unknown.assignee == access.user:
        return access.can_test
    asked = case is not None and case.finding.state == FindingState.WAITING and awaited_unknown(case) == unknown
    return access.can_test and asked and not unknown.is_test
