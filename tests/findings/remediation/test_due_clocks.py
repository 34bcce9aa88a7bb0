from findings.remediation.due_clocks import with_severity
from findings.triage.actions.downgrade import downgrade
from verifier.vocabulary import Severity


def test_the_board_gives_a_clock_its_findings_severity(workshop):
    desk = workshop.desk
    kept, lowered = desk.many(2, severity="critical")
    for finding in (kept, lowered):
        desk.promote(finding)
    desk.act(downgrade, lowered, severity=Severity.LOW, reason="It needs an account.")
    on_board = with_severity(desk.project.clocks.order_by("pk")).values_list("severity", flat=True)
    assert list(on_board) == [kept.severity, lowered.severity] == ["high", "low"]
