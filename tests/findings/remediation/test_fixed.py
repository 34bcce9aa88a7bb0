"""The disclosure, the clock and the exports mean one thing by "fixed"."""

from datetime import date

import pytest

from findings.errors import Refused
from findings.publishing.exports.entries import draft_entry, published_entries
from findings.remediation.actions.record_fix import record_fix
from findings.remediation.actions.restart_clock import restart_clock
from tests.findings.importing.test_setting_aside import set_aside
from tests.findings.publishing.disclosing import record_disclosure
from tests.support.desk import ENTRY, SINK, claim, php
from tests.support.workshop import DEPENDENCY


def everywhere(workshop, finding):
    entry, clock = draft_entry(workshop.desk.case(finding)), workshop.clock(finding)
    stopped_on = clock.stopped_at and clock.stopped_at.date()
    assert (entry.disclosure.fixed_on, entry.fixed) == (stopped_on, clock.status == "fixed")
    return stopped_on


def test_a_day_in_the_disclosure_stops_the_clock_and_clearing_it_wins_no_time(workshop):
    finding = workshop.promoted()
    workshop.on_day(9)
    record_disclosure(workshop.desk, finding, fixed_on=date(2027, 3, 5), fixed_in="2.0")
    assert (everywhere(workshop, finding), workshop.clock(finding).fix_version) == (date(2027, 3, 5), "2.0")
    record_disclosure(workshop.desk, finding, fixed_on=None)
    assert (everywhere(workshop, finding), workshop.clock(finding).due_on) == (None, date(2027, 3, 31))


@pytest.mark.parametrize("by", ["a person", "a scan"])
def test_a_recorded_fix_is_in_the_disclosure_until_the_clock_runs_again(workshop, by):
    finding = workshop.promoted()
    workshop.tend(record_fix, finding, fix="Escaped.", fix_version="2.0")
    assert everywhere(workshop, finding) == date(2027, 3, 1)
    workshop.on_day(3)
    if by == "a person":
        workshop.tend(restart_clock, finding, reason="It is not.")
    else:
        workshop.scan_flawed(tool={"name": "tiny", "version": "2"})
    workshop.tick()
    assert (everywhere(workshop, finding), workshop.tick()) == (None, "1 weighed, 1 left alone")


def test_a_fix_cannot_come_before_the_flaw(workshop):
    finding = workshop.promoted(**DEPENDENCY)
    with pytest.raises(Refused, match=r"2\.4\.0 is affected"):
        workshop.tend(record_fix, finding, fix="Upgraded.", fix_version="1.0.0")
    assert everywhere(workshop, finding) is None


def test_a_recorded_fix_reaches_a_publication_only_by_an_amendment(workshop, signed_in):
    workshop.desk.publish(finding := workshop.desk.finding())
    workshop.tend(record_fix, finding, fix="Escaped.", fix_version="2.0")
    (entry,) = published_entries(workshop.project, workshop.project.publications.all(), public=True)
    assert (entry.disclosure.fixed_on, entry.disclosure.fixed_in) == (None, "")
    assert (
        "not say this yet: fixed 2027-03-01, fixed in 2.0"
        in signed_in("approver").get(f"/findings/{finding.pk}/disclosure/").text
    )


def test_a_clock_follows_runs_that_are_set_aside(workshop, desk):
    def after_a_tick():
        workshop.tick()
        return workshop.clock(finding).status

    finding = workshop.promoted()
    desk.write({"app/run.php": php({5: ENTRY})})
    due_on, mistaken = workshop.clock(finding).due_on, desk.scan()
    workshop.on_day(5)
    assert after_a_tick() == "gone"
    set_aside(workshop.desk, mistaken)
    assert (after_a_tick(), workshop.clock(finding).due_on) == ("running", due_on)
    workshop.scan_mended()
    desk.write({"app/run.php": php({5: ENTRY, 15: SINK})})
    mistaken = desk.scan(claim(), tool={"name": "tiny", "version": "2"})
    assert after_a_tick() == "running"
    set_aside(workshop.desk, mistaken)
    assert after_a_tick() == "gone"
