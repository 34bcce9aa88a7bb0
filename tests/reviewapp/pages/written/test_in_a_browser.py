import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_faults
from tests.support.written import INVENTED, coupon_report, report, send

pytestmark = pytest.mark.slow


def test_a_pasted_invention_is_caught_filed_and_answered(desk, browse):
    send(desk, coupon_report())
    page = browse("reviewer", "/p/shop/", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="New report").click()
    page.get_by_label("The report").fill(report(quote=INVENTED))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status").first).to_contain_text("1 quote: 1 not in this source.")
    assert serious_faults(page) == {}
    page.get_by_role("button", name="File it").dblclick()
    expect(page.get_by_text("Duplicate of")).to_be_visible()
    assert (desk.project.findings.count(), serious_faults(page)) == (2, {})
    page.keyboard.press("y")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert f"We could not find this code anywhere in it:\n\n    {INVENTED}" in page.evaluate(
        "navigator.clipboard.readText()"
    )


def test_clusters_are_split_merged_and_rejected_by_keyboard(desk, browse):
    send(desk, *(report(by=f"Tester {n}") for n in range(4)), *(coupon_report(f"Other {n}") for n in range(2)))
    page = browse("reviewer", "/p/shop/reports/")
    expect(page.locator(".cluster").first).to_contain_text("4 reports")
    assert serious_faults(page) == {}
    for keys, said in (("jxs", "You split 1 report off"), ("m", "You merged 2 reports into")):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator(".toast")).to_contain_text(said)
        expect(page.locator(".cluster :focus")).to_have_count(1)
    page.keyboard.type("r4Coupons are public.\n")
    expect(page.locator(".toast")).to_contain_text("and rejected it")
    rejected = desk.project.findings.get(state="rejected")
    assert (rejected.failed_gate, rejected.merged.count(), desk.case(rejected).events[-1].reason) == (
        "impact",
        1,
        "Coupons are public.",
    )


def test_one_key_merges_a_report_into_its_likely_duplicate(desk, browse):
    first, second = send(desk, coupon_report(), coupon_report("Ed Test"))
    desk.reject(first)
    page = browse("reviewer", "/p/shop/")
    expect(page.locator(".likely")).to_contain_text("It is a constant.")
    page.keyboard.press("M")
    expect(page.locator(".toast")).to_contain_text(f"merged it into #{first.pk}")
    second.refresh_from_db()
    assert second.merged_into_id == first.pk
