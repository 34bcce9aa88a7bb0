"""Approving on a phone, and the report as a client opens it."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_faults
from tests.support.publishing import edit, exported

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_a_phone_reads_and_approves_and_the_report_loads_nothing(browse, desk, tmp_path):
    finding = desk.load_demo()["D1"]
    desk.promote(finding)
    edit(desk, finding, title="Anyone reads the debug log", steps=("Sign out.",), proof="curl " + "x" * 200)
    page = browse("approver", f"/findings/{finding.pk}/approve/", viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert serious_faults(page) == {}
    page.get_by_role("button", name="Approve and publish").click()
    expect(page.locator(".advisory .name")).to_have_text("SHOP-1")
    page.emulate_media(media="print")
    expect(page.get_by_text("Export", exact=True)).to_be_hidden()
    assert page.evaluate("[...document.querySelectorAll('.code')].every((e) => e.scrollWidth <= e.clientWidth)")

    (report := tmp_path / "report.html").write_text(exported(desk, "html", published=True))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.emulate_media(media="screen")
    page.goto(report.as_uri())
    expect(page.locator(".cover td").first).to_have_css("font-weight", "600")
    assert requests == [report.as_uri()]
    assert serious_faults(page) == {}


def test_the_keys_lead_from_the_queue_through_the_approval_page_to_the_publication(browse, desk):
    finding = desk.finding()
    desk.promote(finding)
    page = browse("approver", "/p/shop/?state=promoted")
    expect(page.locator("#pane .title")).to_have_text(finding.title)
    page.keyboard.type("b\n")
    page.wait_for_url("**/approve/")
    page.keyboard.type("b\n")
    page.wait_for_url("**/publications/1/")
