import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_faults
from tests.support.queues import file, hosts, muting, note

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_a_cves_group_is_rejected_and_brought_back_by_keys(browse, desk):
    file(desk, *hosts(3, severity="critical"), note("A", "a.py"))
    file(desk, note("B", "a.py"), tool="other")
    muting(desk, rule="X")
    page = browse("reviewer", "/p/shop/")
    expect(page.locator("#pane")).to_contain_text("3 open findings share this CVE")
    assert serious_faults(page) == {}
    page.keyboard.type("r1Not exposed.\n")
    expect(page.locator("[data-count=rejected]")).to_have_text("3")
    expect(page.locator("#pane")).to_contain_text("Other tools on these lines")
    page.keyboard.press("u")
    expect(page.locator("[data-count=open]")).to_have_text("5")
    for path in ("/p/shop/mutes/", "/p/shop/duplicates/"):
        page.goto(path)
        assert serious_faults(page) == {}


def test_a_phone_without_javascript_filters_and_decides_in_bulk(browse, desk):
    file(desk, note("A long title " * 15, "folder/" * 20 + "a.py"), note("Low", "b.py", severity="low"))
    page = browse("reviewer", "/p/shop/", java_script_enabled=False, viewport={"width": 390, "height": 800})
    assert page.locator("#rows a").first.bounding_box()["width"] < 390
    page.select_option(".filters [name=severity]", "low")
    page.get_by_role("button", name="Filter", exact=True).click()
    expect(page.locator("#rows li")).to_have_count(1)
    page.locator("#rows input").check()
    expect(page.get_by_label("New severity")).to_be_hidden()
    page.get_by_label("Reason").fill("Test code.")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("[data-count=rejected]")).to_have_text("1")


def test_the_bar_counts_the_findings_that_apply_changes(browse, desk):
    found = file(desk, *hosts(3), note("One", "a.py"), note("Two", "b.py"))
    page = browse("reviewer", "/p/shop/")
    page.check("[data-select-all]")
    expect(page.locator("[data-selected]")).to_have_text("5 selected")
    page.locator(f"#row-{found['One'].pk} a").click()
    expect(page.locator("#pane .case")).to_have_attribute("data-finding", str(found["One"].pk))
    page.keyboard.type("p\n")
    expect(page.locator("[data-selected]")).to_have_text("4 selected")
    page.fill(".bulk [name=reason]", "Not ours.")
    page.click(".bulk button.primary")
    expect(page.locator(".toast")).to_contain_text("done for 4 findings")
