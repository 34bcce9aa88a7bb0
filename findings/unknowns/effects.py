"""What a finding's events do to its unknowns."""

from findings.access import access_finding
from findings.evidence.case import FindingCase
from findings.ledger.close_unknowns import close_unknowns, why_not_closed_by
from findings.ledger.event_data import AskData, AssignData, UndoData
from findings.ledger.unknown_proofs import UndoneRequest
from findings.models import Event, Unknown
from findings.unknowns.actions.assign import record_assignment
from findings.unknowns.locked_unknown import LockedUnknown
from findings.vocabulary import Action


def withdraw_undone_request(event: Event) -> None:
    """An effect: undoing a request withdraws the unknown that it raised, unless somebody has worked on that since."""
    if event.run_id:  # It undoes a run's event, and there can be thousands.
        return
    undone = Event.objects.get(pk=UndoData.of(event).undoes)
    if undone.action != Action.ASK or not (request := AskData.of(undone)).raised:
        return
    assert event.by
    # Whoever holds its lock is working on it, and waits for this finding's.
    raised = Unknown.objects.filter(pk=request.unknown).select_for_update(no_key=True, skip_locked=True).first()
    if raised and not why_not_closed_by(proof := UndoneRequest(event.by), raised):
        close_unknowns([raised], proof)


def assign_tests_too(event: Event) -> None:
    """An effect: a tester gets the finding's open tests that are nobody's, or were its last assignee's.

    The action has locked them.
    """
    if not (event.by and AssignData.of(event).with_tests):
        return
    access, finding = access_finding(event.by, event.finding_id)
    case, free = FindingCase(finding), (None, event.old_fields.assignee_id)
    for test in [each for each in case.open_unknowns if each.is_test and each.assignee_id in free]:
        locked = LockedUnknown(access, test)
        locked.case = case
        locked.add_to_finding_timeline(record_assignment(locked, finding.assignee, test.due, event.reason))
