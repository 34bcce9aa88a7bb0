from datetime import date

from findings import outbox, tasks
from findings.remediation.actions.accept_risk import accept_risk
from findings.remediation.actions.plan_fix import plan_fix
from findings.remediation.actions.record_fix import record_fix


def test_a_clock_goes_through_reminder_escalation_acceptance_expiry_fix_and_regression_with_every_tick_twice(
    workshop, post_office
):
    finding = workshop.promoted()
    number = f"#{finding.pk}"
    workshop.tend(plan_fix, finding, owner="tester")
    outbox.deliver()
    assert post_office.collect() == (
        [
            ("approver", f"[Shop] Finding {number} waits for approval"),
            ("owner", f"[Shop] Finding {number} waits for approval"),
            ("tester", f"[Shop] reviewer made you the owner of the fix for finding {number}"),
        ],
        ["finding.promoted"],
    )

    def heard_on(day):
        workshop.on_day(day)
        tasks.tick()
        workshop.on_day(day + 0.25)  # Long enough after the first for a second mail to be let out.
        tasks.tick()
        return post_office.collect()

    def to_all(line):
        return [(name, f"[Shop] {line}") for name in ("approver", "owner", "tester")]

    assert heard_on(26) == ([], [])
    assert heard_on(27) == ([("tester", f"[Shop] Finding {number} is due on 31 Mar 2027")], ["remediation.reminded"])
    assert heard_on(30) == ([], [])
    assert heard_on(31) == (to_all(f"Finding {number} is late: it was due on 31 Mar 2027"), ["remediation.escalated"])

    workshop.tend(accept_risk, finding, "approver", until=date(2027, 4, 30), reason="The shop is closed in April.")
    assert heard_on(32) == ([], ["remediation.accepted"])
    assert heard_on(60) == ([], [])

    # It was a day late when it was paused, and is a day late when the pause ends.
    assert heard_on(61) == (to_all("2 notices for you"), ["remediation.expired", "remediation.escalated"])
    assert workshop.clock(finding).due_on == date(2027, 4, 30)

    workshop.tend(record_fix, finding, "tester", fix="The command is now a constant.")
    workshop.scan_mended()
    assert heard_on(62) == ([], ["remediation.fixed"])
    assert heard_on(200) == ([], [])

    workshop.scan_flawed()
    again = f"[Shop] Finding {number} is reported again; it is due on 17 Oct 2027"
    assert heard_on(201) == ([("tester", again)], ["remediation.reopened"])
    assert heard_on(227) == ([("tester", f"[Shop] Finding {number} is due on 17 Oct 2027")], ["remediation.reminded"])

    finding.refresh_from_db()
    assert (finding.state, workshop.project.findings.count()) == ("promoted", 1)
    assert " ".join(workshop.trail(finding)) == (
        "started planned reminded escalated accepted expired escalated fixed reopened reminded"
    )
    assert len(post_office.ids) == len(set(post_office.ids)) == 9
