"""What the pages show of a test and its result."""

import json

import pytest

from findings.publishing.actions.send_back import send_back
from findings.triage.actions.assign import assign
from findings.triage.actions.comment import comment
from tests.support.desk import claim, verdict
from tests.support.forms import Person, seen
from tests.support.inbox import inboxes
from tests.support.markup import unwrapped
from tests.support.publishing import edit
from tests.support.runtime import freeze, record

MISSING = ["Guests are let in.", "The log is on."]


@pytest.fixture
def tested(desk):
    found = claim(component={"name": "shop", "version": "5.3.1"}, preconditions=["The plugin is active."])
    gaps = [{"path": "lib/other.php", "kind": "failed", "detail": "Model returned broken JSON"}]
    desk.scan(found, verifications=verdict("needs_runtime_test", missing_preconditions=MISSING), gaps=gaps)
    finding = desk.project.findings.get()
    freeze(desk, test := finding.unknowns.get())
    details = {"private_environment": "staging.shop.test", "notes": "Second try.", "preconditions_shown": MISSING[:1]}
    record(desk, test, "reproduced", "reproduced", "control_held", **details)
    return finding


def test_the_outcome_replaces_the_verdict_in_the_row_and_is_a_filter(tested, signed_in):
    get = signed_in("viewer").get
    row = get("/p/shop/?test=reproduced").text.partition(f'id="row-{tested.pk}"')[2].partition("</li>")[0]
    assert ("reproduced" in row, "needs runtime test" in row, "shop ·" in row) == (True, False, True)
    assert f'id="row-{tested.pk}"' not in get("/p/shop/?test=control_held").text
    assert "by tester, on version 5.3.1" in unwrapped(get(f"/findings/{tested.pk}/"))
    assert json.loads(get("/p/shop/export/?format=json").getvalue())["findings"][0]["test_outcome"] == "reproduced"


def test_the_approver_sees_the_whole_test_and_the_reader_only_what_bears_on_the_claim(desk, tested, signed_in):
    desk.promote(tested)
    private = ("staging.shop.test", "Second try.", "Probe 3")
    assert all(each in signed_in("approver").get(f"/findings/{tested.pk}/approve/").text for each in private)
    desk.approve(tested)
    text = signed_in("viewer").get("/p/shop/export/?format=markdown&number=1").getvalue().decode()
    assert [each for each in (*private, "broken JSON", "other.php", f"show: {MISSING[0]}") if each in text] == []
    assert all(each in text for each in (f"show: {MISSING[1]}", "5.3.1", "has 1 gap"))


def test_a_finding_that_returns_shows_what_changed_since_it_was_sent_back(desk, signed_in):
    desk.promote(finding := desk.finding())
    desk.act(send_back, finding, "approver", reason="Name the parameter.")
    assert "approver sent this back:</b> Name the parameter." in unwrapped(
        signed_in("reviewer").get(f"/findings/{finding.pk}/")
    )
    edit(desk, finding, summary="The parameter is cmd.")
    desk.promote(finding)
    page = unwrapped(signed_in("approver").get(f"/findings/{finding.pk}/approve/"))
    assert ("Since it was sent back" in page, "<ins>" in page) == (True, True)


def test_a_tick_on_a_precondition_that_is_no_longer_there_is_refused_and_the_rest_is_kept(desk, tested, signed_in):
    test = tested.unknowns.get()
    fields = {
        "environment": "PHP 8",
        "not_checked": "Multisite.",
        "evidence_class": "independent",
        "probe-1": "control_held",
    }
    fields |= {"digest": test.probes_digest, "shown_precondition": [MISSING[1], "Reworded."], **seen(test)}
    page = signed_in("tester").post(f"/p/shop/unknowns/{test.pk}/result/", fields)
    assert (page.status_code, f'value="{MISSING[1]}" checked' in unwrapped(page)) == (409, True)


def test_all_the_news_on_a_page_is_dismissed_at_once_and_work_stays(desk, cast):
    for finding in desk.many(3):
        comment(finding.pk, by=cast.colleague, reason="@reviewer, see this.")
    assign(finding.pk, by=cast.colleague, assignee="reviewer")
    Person(cast.reviewer).forms("/inbox/")[-1].send()
    assert inboxes(cast) == {"reviewer": "assigned"}
