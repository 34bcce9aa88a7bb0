from datetime import timedelta

import pytest
from django.utils import timezone

from findings.publishing.actions.retract import retract
from findings.remediation.actions.plan_fix import plan_fix
from findings.remediation.actions.record_fix import record_fix
from findings.triage.actions.reopen import reopen
from tests.findings.publishing.disclosing import days_ahead, record_disclosure
from tests.support.publishing import edit, exported, loaded
from tests.support.workshop import CVE, DEPENDENCY

AUDIENCES = [{}, {"published": True}, {"public": True}]


def statements(desk, **chosen):
    return loaded(desk, "openvex", **chosen)["statements"]


def test_only_words_that_an_approver_published_are_printed(workshop, desk):
    finding = workshop.promoted(**DEPENDENCY)
    edit(desk, finding, title="The advisory's title", fix="The advisory's fix")
    workshop.tend(plan_fix, finding, owner="reviewer", fix="An internal plan", fix_version="2.4.1")
    assert [words for words in ("advisory's", "internal") if words in exported(desk, "openvex")] == []
    assert statements(desk)[0]["status_notes"] == "Not published: this finding is promoted."
    desk.approve(finding)
    (only,) = statements(desk)
    assert only["vulnerability"]["description"] == "The advisory's title"
    assert only["action_statement"] == "The advisory's fix"


@pytest.mark.parametrize("chosen", AUDIENCES[:2])
def test_a_statement_under_embargo_says_so(desk, chosen):
    desk.publish(desk.finding(cve=CVE), embargo_until=timezone.localdate() + timedelta(days=2))
    assert statements(desk, embargoed=True, **chosen)[0]["status_notes"].startswith("Embargoed until")


def test_members_and_the_public_get_one_answer_also_after_a_second_publication(workshop, desk):
    finding = workshop.promoted(**DEPENDENCY)
    desk.approve(finding)
    desk.act(retract, finding, "approver", reason="The wrong version.")
    desk.act(reopen, finding)
    desk.publish(finding)
    assert [[each["status"] for each in statements(desk, **chosen)] for chosen in AUDIENCES] == [["affected"]] * 3
    workshop.tend(record_fix, finding, fix="Updated.", fix_version="2.4.1")
    assert [[each["status"] for each in statements(desk, **chosen)] for chosen in AUDIENCES] == [["affected"]] * 3
    record_disclosure(desk, finding, "approver", fixed_on=days_ahead(0))
    assert [[each["status"] for each in statements(desk, **chosen)] for chosen in AUDIENCES] == [["fixed"]] * 3


def test_a_rejection_does_not_hide_a_promotion_with_the_same_cve_id(desk):
    rejected, promoted = desk.many(2, cve=CVE)
    desk.promote(promoted)
    desk.reject(rejected)
    assert [each["status"] for each in statements(desk)] == ["affected"]
