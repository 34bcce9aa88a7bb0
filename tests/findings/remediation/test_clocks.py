import json
import threading
from datetime import date

import pytest
from click.testing import CliRunner
from django.db import connection

from findings.db.bulk import digest_of
from findings.errors import Forbidden, NotFound, Refused, StaleVersion
from findings.models.remediation import Clock
from findings.remediation.actions.accept_risk import accept_risk
from findings.remediation.actions.deadline_policy import set_terms, switch_remediation
from findings.remediation.actions.plan_fix import plan_fix
from findings.remediation.actions.record_fix import record_fix
from findings.remediation.actions.restart_clock import restart_clock
from findings.triage.actions.dispute import dispute
from findings.triage.actions.downgrade import downgrade
from findings.triage.actions.reopen import reopen
from findings.triage.actions.undo import undo
from reviewapp.cli import main
from tests.support.workshop import DEPENDENCY
from verifier.vocabulary import Severity


def test_a_promotion_gets_an_owner_and_the_deadline_of_its_severity(workshop):
    clock = workshop.clock(workshop.promoted())
    assert (clock.status, clock.owner.username, clock.due_on) == ("running", "reviewer", date(2027, 3, 31))


def test_switching_on_covers_earlier_promotions_and_keeps_their_age(workshop):
    desk = workshop.desk
    switch_remediation(workshop.access(), on=False)
    promoted, disputed, rejected, _untouched = desk.many(4)
    for finding in (promoted, disputed, rejected):
        desk.promote(finding)
    desk.act(dispute, disputed, "tester", reason="Is it?")
    desk.reject(rejected)
    assert not Clock.objects.exists()
    workshop.on_day(100)
    switch_remediation(workshop.access(), on=True)
    running = Clock.objects.filter(status="running").order_by("pk").values_list("pk", "opened_on", "due_on")
    assert list(running) == [(each.pk, date(2027, 3, 1), date(2027, 7, 9)) for each in (promoted, disputed)]


def test_the_log_tells_nothing_to_weigh_from_nine_left_alone(workshop):
    assert workshop.tick() == "nothing to weigh"
    for finding in workshop.desk.many(9):
        workshop.desk.promote(finding)
    assert workshop.tick() == "9 weighed, 9 left alone"
    workshop.on_day(28)
    assert (workshop.tick(), workshop.tick()) == ("9 weighed, 0 left alone, 9 reminded", "9 weighed, 9 left alone")


def test_the_command_prints_what_it_weighed(workshop):
    workshop.promoted()
    workshop.on_day(40)
    printed = json.loads(CliRunner().invoke(main, ["tick", "--json"]).stdout)
    assert (printed["weighed"], printed["left_alone"], printed["steps"]) == (1, 0, {"escalated": 1})
    assert CliRunner().invoke(main, ["tick"]).stdout == "shop: 1 weighed, 1 left alone\n"


@pytest.mark.django_db(transaction=True)
def test_ticks_that_run_at_once_do_nothing_twice(workshop):
    finding = workshop.promoted()
    workshop.on_day(40)
    together = threading.Barrier(4)

    def tick():
        connection.ensure_connection()
        together.wait()
        workshop.tick()
        connection.close()

    threads = [threading.Thread(target=tick) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (workshop.trail(finding), workshop.project.ticks.count()) == (["started", "escalated"], 4)


@pytest.mark.parametrize(("listed", "due", "basis"), [(10, (3, 10), "kev"), (None, (3, 31), "table")])
def test_the_kev_date_shortens_a_deadline_and_never_lengthens_it(workshop, listed, due, basis):
    finding = workshop.promoted(**DEPENDENCY)
    assert workshop.list_in_kev(date(2027, 3, listed) if listed else date(2027, 6, 1)) == 1
    assert (workshop.clock(finding).due_on, workshop.clock(finding).basis) == (date(2027, *due), basis)


def test_a_pause_gives_back_the_projects_days_and_not_cisas(workshop):
    finding = workshop.promoted(**DEPENDENCY)
    workshop.on_day(10)
    workshop.tend(accept_risk, finding, "approver", until=date(2027, 6, 1), reason="Behind a firewall.")
    workshop.on_day(20)
    workshop.tend(restart_clock, finding, "approver", reason="The firewall is gone.")
    assert workshop.clock(finding).due_on == date(2027, 4, 10)
    workshop.list_in_kev(date(2027, 4, 2))
    assert workshop.clock(finding).due_on == date(2027, 4, 2)


def test_a_deadline_that_moves_away_is_chased_again(workshop):
    finding = workshop.promoted()
    workshop.on_day(31)
    workshop.tick()
    workshop.desk.act(downgrade, finding, severity=Severity.MEDIUM, reason="It needs an account.")
    workshop.on_day(88)
    workshop.tick()
    assert workshop.trail(finding) == ["started", "escalated", "deadline_moved", "reminded"]


def test_new_terms_reach_running_clocks_and_a_severity_without_days_is_never_chased(workshop):
    finding = workshop.promoted()
    set_terms(workshop.access(), seen=digest_of([30]), high=None)
    workshop.on_day(900)
    assert (workshop.tick(), workshop.clock(finding).due_on) == ("1 weighed, 1 left alone", None)


def test_doubt_and_silence_do_not_stop_a_clock_and_gone_does(workshop):
    finding = workshop.promoted()
    workshop.desk.act(reopen, finding, reason="Look again.")
    workshop.desk.scan()
    workshop.tick()
    finding.refresh_from_db()
    assert (finding.presence, workshop.clock(finding).status) == ("unreported", "running")
    workshop.scan_mended()
    assert (workshop.tick(), workshop.tick()) == ("1 weighed, 0 left alone, 1 gone", "nothing to weigh")


def test_a_rejection_sets_the_clock_aside_and_undoing_it_wins_no_time(workshop):
    finding = workshop.promoted()
    workshop.desk.reject(finding)
    workshop.on_day(20)
    assert workshop.tick() == "nothing to weigh"
    workshop.desk.act(undo, finding)
    assert (workshop.clock(finding).status, workshop.clock(finding).due_on) == ("running", date(2027, 3, 31))


@pytest.mark.parametrize(("rejected_on", "due_on"), [(46, date(2027, 3, 31)), (20, date(2027, 4, 10))])
def test_a_new_promotion_takes_the_clock_up_where_it_stood_and_a_late_one_wins_no_time(workshop, rejected_on, due_on):
    finding = workshop.promoted()
    workshop.on_day(rejected_on)
    workshop.desk.reject(finding)
    workshop.on_day(rejected_on + 10)
    workshop.desk.act(reopen, finding)
    workshop.desk.promote(finding)
    assert (workshop.clock(finding).opened_on, workshop.clock(finding).due_on) == (date(2027, 3, 1), due_on)


def test_an_undone_promotion_leaves_no_running_clock(workshop):
    finding = workshop.promoted()
    workshop.desk.act(undo, finding)
    assert workshop.trail(finding) == ["started", "set_aside"]


@pytest.mark.parametrize(
    ("unseen", "scanned_on", "status"), [(False, 7, "running"), (False, 5, "fixed"), (True, 7, "fixed")]
)
def test_a_scan_made_after_a_fix_reopens_the_clock_unless_it_cannot_see_the_fix(workshop, unseen, scanned_on, status):
    finding = workshop.promoted()
    workshop.on_day(5)
    workshop.tend(record_fix, finding, fix="Escaped.", unseen=unseen)
    workshop.on_day(8)
    workshop.scan_flawed(scanned_at=f"2027-03-{scanned_on:02}T10:00:00Z")
    workshop.tick()
    assert (workshop.clock(finding).status, workshop.clock(finding).due_on) == (status, date(2027, 3, 31))


def test_a_dependencys_fix_names_a_version(workshop):
    finding = workshop.promoted(**DEPENDENCY)
    with pytest.raises(Refused, match="names a version"):
        workshop.tend(record_fix, finding, fix="Upgraded.")
    assert workshop.tend(record_fix, finding, fix="Upgraded.", fix_version="2.4.1") == "recorded the fix, version 2.4.1"


def test_a_person_can_bring_a_deadline_forward_and_not_put_it_off(workshop):
    finding = workshop.promoted()
    with pytest.raises(Refused, match="cannot be after 31 Mar 2027"):
        workshop.tend(plan_fix, finding, owner="reviewer", due_on=date(2027, 4, 1))
    workshop.tend(plan_fix, finding, owner="reviewer", due_on=date(2027, 3, 30))
    assert (workshop.clock(finding).due_on, workshop.clock(finding).basis) == (date(2027, 3, 30), "person")


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        (plan_fix, {"owner": "viewer"}, "owner is a tester"),
        (plan_fix, {"owner": "tester", "ticket": "javascript:alert(1)"}, "begins with https"),
        (accept_risk, {"until": date(2027, 4, 1), "reason": " "}, "needs a reason"),
        (accept_risk, {"until": date(2027, 2, 28), "reason": "Why not."}, "from today to 1 Mar 2028"),
        (accept_risk, {"until": date(2028, 3, 2), "reason": "Why not."}, "from today to 1 Mar 2028"),
        (restart_clock, {"reason": "Again."}, "is running"),
    ],
)
def test_bad_input_is_refused_with_its_cause(workshop, action, arguments, message):
    finding = workshop.promoted()
    with pytest.raises(Refused, match=message):
        workshop.tend(action, finding, "approver", **arguments)
    assert workshop.trail(finding) == ["started"]


def test_only_an_approver_accepts_a_risk_and_it_changes_no_state_or_version(workshop):
    finding, terms = workshop.promoted(), {"until": date(2028, 3, 1), "reason": "It is retired soon."}
    for name, refusal in (("reviewer", Forbidden), ("outsider", NotFound)):
        with pytest.raises(refusal):
            workshop.tend(accept_risk, finding, name, **terms)
    workshop.tend(accept_risk, finding, "approver", **terms)
    with pytest.raises(Forbidden):
        workshop.tend(restart_clock, finding, reason="No.")
    finding.refresh_from_db()
    assert (finding.state, finding.version, workshop.clock(finding).status) == ("promoted", 2, "accepted")


def test_a_tester_records_only_a_fix_that_they_own_and_a_stale_form_overwrites_nothing(workshop):
    finding = workshop.promoted()
    with pytest.raises(Forbidden):
        workshop.tend(record_fix, finding, "tester", fix="Done.")
    workshop.tend(plan_fix, finding, owner="tester")
    with pytest.raises(StaleVersion):
        plan_fix(finding.pk, by=workshop.desk.cast.colleague, version=1, owner="colleague")
    assert workshop.tend(record_fix, finding, "tester", fix="Done.") == "recorded the fix"
