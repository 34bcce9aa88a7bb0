from findings.db.bulk import run_sql
from findings.ledger.undone import EVENTS_NOT_UNDONE, events_not_undone, without_undone
from findings.triage.actions.comment import comment
from findings.triage.actions.undo import undo


def test_sql_the_orm_and_python_leave_out_the_same_undone_events(desk):
    first, second = desk.many(2)
    undone = desk.promote(first)
    desk.promote(second)
    comment(first.pk, by=desk.cast.tester, reason="Between the decision and its undo.")
    desk.act(undo, first)
    desk.reject(first)

    in_python = [event.pk for finding in (first, second) for event in without_undone(desk.case(finding).events)]
    assert [pk for (pk,) in run_sql(f"SELECT id FROM {EVENTS_NOT_UNDONE} AS events ORDER BY id")] == sorted(in_python)
    assert (len(in_python), undone.pk in in_python) == (4, False)
    assert [event.pk for event in events_not_undone().order_by("id")] == sorted(in_python)
