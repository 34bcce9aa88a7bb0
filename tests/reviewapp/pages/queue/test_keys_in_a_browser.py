import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_faults
from tests.support.desk import claim
from tests.support.queues import file, note

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def showing(page, finding):
    expect(page.locator("#pane .case")).to_have_attribute("data-finding", str(finding.pk))


def test_the_claim_the_sink_and_the_open_reject_form_share_one_screen(browse, desk):
    desk.scan(claim(claim="The request's value reaches a shell. " * 8))
    page = browse("reviewer", "/p/shop/")
    sink = page.locator("[data-role=sink] .cited").first
    for part in (page.locator(".title"), sink, page.locator(".decide")):
        expect(part).to_be_in_viewport(ratio=0.9)
    page.keyboard.press("r")
    expect(page.locator(".reject form")).to_be_in_viewport(ratio=1)
    page.wait_for_function("() => document.querySelector('.decide').style.length")
    expect(sink).to_be_in_viewport(ratio=0.9)
    assert sink.bounding_box()["y"] + 19 < page.locator(".reject form").bounding_box()["y"]
    assert serious_faults(page) == {}


def test_two_keys_reject_with_a_stock_reason_or_as_last_time(browse, desk):
    findings = desk.many(4)
    page = browse("reviewer", "/p/shop/")
    showing(page, findings[0])
    page.keyboard.type("r9r47 = 7.\nr=")
    showing(page, findings[3])
    said = [(each.events.get().data["gate"], each.events.get().reason) for each in findings[:3]]
    assert said == [("reachability", "No attacker's input gets here."), *[("impact", "7 = 7.")] * 2]


def test_a_rules_group_is_rejected_whole_and_brought_back_by_keys(browse, desk):
    file(desk, note("Urgent", rule="R0", severity="critical"))
    desk.many(55)
    page = browse("reviewer", "/p/shop/")
    expect(page.locator("#pane .case")).to_be_visible()
    page.keyboard.press("G")
    page.wait_for_url("**group=rule")
    page.keyboard.type("jjx")
    expect(page.locator("[data-selected]")).to_have_text("55 selected")
    expect(page.locator("#pane .case")).to_be_visible()
    for _ in range(2):
        page.keyboard.press("Tab")
    page.keyboard.type("Not used for security.\n")
    expect(page.get_by_role("button", name="Reject 55 findings")).to_be_focused()
    assert serious_faults(page) == {}
    page.keyboard.press("Enter")
    expect(page.locator("[data-count=rejected]")).to_have_text("55")
    assert desk.project.findings.filter(failed_gate="impact").count() == 55
    page.keyboard.press("u")
    expect(page.locator("[data-count=open]")).to_have_text("55")


def test_the_ticks_and_their_count_agree_and_the_bar_takes_keys(browse, desk):
    findings = desk.many(3)
    page = browse("reviewer", "/p/shop/")
    showing(page, findings[0])
    page.keyboard.type("*x")
    expect(page.locator("[data-selected]")).to_have_text("3 less 1 selected")
    page.keyboard.type("mp\n")
    page.get_by_role("button", name="Promote 2 findings").click()
    expect(page.locator("[data-count=promoted]")).to_have_text("2")


def test_a_merged_finding_leaves_open_at_once(browse, desk):
    file(desk, note("A", "a.py"))
    kept = file(desk, note("B", "a.py"), tool="other")["B"]
    page = browse("reviewer", "/p/shop/")
    page.get_by_role("button", name=f"Merge, and keep #{kept.pk}").click()
    showing(page, kept)
    expect(page.locator("#rows .left b")).to_have_text("A")
    expect(page.locator("[data-count=open]")).to_have_text("1")
    expect(page.locator("#matching")).to_have_text("1")


def test_a_reload_keeps_the_place_past_row_50_also_if_that_finding_has_left(browse, desk):
    findings = desk.many(110)
    page = browse("reviewer", f"/p/shop/#{findings[104].pk}")
    showing(page, findings[104])
    desk.reject(findings[104])
    page.reload()
    showing(page, findings[105])
    expect(page.locator("#rows .current")).to_be_in_viewport()
