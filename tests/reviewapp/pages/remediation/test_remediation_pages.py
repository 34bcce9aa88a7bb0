from datetime import date
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from findings.remediation.actions.accept_risk import accept_risk
from findings.remediation.actions.deadline_policy import switch_remediation
from findings.remediation.actions.record_fix import record_fix
from tests.support.browser import serious_faults
from tests.support.forms import shown
from tests.support.workshop import CVE, DEPENDENCY
from verifier.vocabulary import Severity

BOARD = "/p/shop/remediation/"
TERMS = {"critical": 7, "high": 30, "remind_days": 3}


def queries(client, path):
    with CaptureQueriesContext(connection) as made:
        assert client.get(path).status_code == 200
    return len(made)


def test_the_page_shows_what_is_late_due_and_accepted_with_ages_in_few_queries(workshop, signed_in):
    findings = workshop.desk.many(15)
    for finding in findings[:14]:
        workshop.desk.promote(finding)
    workshop.on_day(30)
    assert [total for _, total, _ in signed_in("viewer").get(BOARD).context["board"].figures] == [0, 14, 0, 0]
    workshop.on_day(31)
    workshop.desk.promote(findings[14])
    workshop.tend(accept_risk, findings[0], "approver", until=date(2027, 5, 1), reason="Soon retired.")
    workshop.tend(record_fix, findings[1], fix="Done.")
    workshop.tick()
    client = signed_in("owner")
    board = client.get(BOARD).context["board"]
    assert [(each.due_status, each.total, len(each.clocks), each.more) for each in board.sections] == [
        ("late", 12, 10, "?show=late"),
        ("due", 1, 1, ""),
        ("accepted", 1, 1, ""),
    ]
    assert [bar.values[1] for bar in board.chart.bars] == [1, 0, 13, 0, 0]
    assert board.chart.series[1].name == Severity.HIGH.label
    assert "No clock matches" in client.get(f"{BOARD}?mine=1").text
    assert "No clock matches" in client.get(f"{BOARD}?severity=low").text
    assert client.get(f"{BOARD}?show=late&severity=high").text.count("1 day late") == 12
    for path in (BOARD, f"{BOARD}terms/", f"{BOARD}proposals/", f"/findings/{findings[2].pk}/remediation/"):
        assert queries(client, path) <= 12, path


def test_the_panel_costs_a_promoted_findings_page_no_query(workshop, signed_in):
    path, client = f"/findings/{workshop.promoted().pk}/", signed_in("reviewer")
    assert "Due in 30 days" in client.get(path).text
    assert "Due in 30 days" in client.get("/").text
    with_panel = queries(client, path)
    switch_remediation(workshop.access(), on=False)
    assert with_panel == queries(client, path)


def test_outsiders_get_404_and_members_without_the_right_403(workshop, signed_in):
    clock = f"/findings/{workshop.promoted().pk}/remediation/"
    outsider, viewer, approver = signed_in("outsider"), signed_in("viewer"), signed_in("approver")
    for path in (BOARD, f"{BOARD}proposals/", clock):
        assert (outsider.get(path).status_code, viewer.get(path).status_code) == (404, 200)
    for path in (f"{clock}{name}/" for name in ("plan", "fixed", "accept", "restart")):
        assert [each.post(path, {"version": 1}).status_code for each in (outsider, viewer, approver)] == [404, 403, 400]
    for path in (f"{BOARD}terms/", f"{BOARD}kev/", "/p/shop/settings/remediation/"):
        assert (outsider.post(path).status_code, approver.post(path).status_code) == (404, 403)


@pytest.mark.parametrize(
    ("fields", "status"), [({"version": 0}, 409), ({"until": "soon"}, 400), ({"until": "2020-01-01"}, 400)]
)
def test_a_refused_form_keeps_what_was_typed(workshop, signed_in, fields, status):
    typed = {"version": 1, "until": "2027-04-01", "reason": "My <long> reason"} | fields
    reply = signed_in("approver").post(f"/findings/{workshop.promoted().pk}/remediation/accept/", typed)
    assert (reply.status_code, "My &lt;long&gt; reason" in reply.text) == (status, True)


def test_an_uploaded_kev_file_shortens_a_deadline_and_a_bad_one_replaces_nothing(workshop, signed_in):
    finding, client = workshop.promoted(**DEPENDENCY), signed_in("owner")
    for text, status in ((f"cveID,dueDate\n{CVE},2027-03-05", 302), ("cveID,dueDate\n", 400)):
        assert client.post(f"{BOARD}kev/", {"file": SimpleUploadedFile("kev.csv", text.encode())}).status_code == status
        assert workshop.clock(finding).due_on == date(2027, 3, 5)


@pytest.mark.parametrize(
    ("tracker", "address", "form", "title", "body"),
    [
        ("github", "https://git.test/a/b.git", "/a/b/issues/new", "title", "body"),
        ("gitlab", "https://git.test/a/b/-/issues/", "/a/b/-/issues/new", "issue[title]", "issue[description]"),
        ("jira", "https://jira.test/browse/A-1", "/secure/CreateIssueDetails!init.jspa", "summary", "description"),
    ],
)
def test_the_new_issue_link_is_filled_in_for_each_tracker(workshop, signed_in, tracker, address, form, title, body):
    finding, client = workshop.promoted(title="A & B #1?"), signed_in("owner")
    terms = TERMS | {"tracker": tracker, "tracker_url": address, "jira_project": 10000, "jira_issue_type": 3}
    terms |= shown(client, f"{BOARD}terms/")
    assert client.post(f"{BOARD}terms/", terms | {"tracker_url": "javascript:alert(1)"}).status_code == 400
    assert client.post(f"{BOARD}terms/", terms).status_code == 302
    link = urlsplit(client.get(f"/findings/{finding.pk}/remediation/").context["page"].new_issue)
    assert (link.path, parse_qs(link.query)[title]) == (form, ["A & B #1?"])
    assert "Due: 2027-03-31" in parse_qs(link.query)[body][0]


@pytest.mark.browser
@pytest.mark.slow
def test_an_owner_switches_it_on_plans_a_fix_and_accepts_a_risk_in_a_browser(desk, browse):
    desk.promote(desk.finding())
    page = browse("owner", "/p/shop/settings/")
    page.get_by_role("button", name="Switch remediation on").click()
    page.wait_for_url(f"**{BOARD}")
    assert serious_faults(page) == {}
    page.get_by_role("link", name="A command is built from input").click()
    page.get_by_label("Owner").select_option("tester")
    page.get_by_role("button", name="Save the plan").click()
    page.get_by_text("You made tester its owner").wait_for()
    page.get_by_text("Accept the risk").click()
    assert serious_faults(page) == {}
    page.get_by_label("Accept it until").fill(str(desk.project.clocks.get().due_on))
    page.get_by_label("Reason").fill("It is retired next month.")
    page.get_by_role("button", name="Accept it, and pause the clock").click()
    page.get_by_text("The clock is paused").wait_for()
    assert desk.project.clocks.get().status == "accepted"
