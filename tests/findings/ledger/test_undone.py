from findings.ledger.undone import events_not_undone, without_undone
from findings.triage.actions.comment import comment
from findings.triage.actions.undo import undo


def test_python_and_the_query_leave_out_the_same_events(desk):
    finding = desk.finding()
    desk.promote(finding)
    desk.reject(finding)
    comment(finding.pk, by=desk.cast.tester, reason="Are you sure?")
    desk.act(undo, finding)
    in_python = without_undone(desk.case(finding).events)
    assert [event.action for event in in_python] == ["promote", "comment", "undo"]
    assert list(events_not_undone().order_by("id")) == in_python
