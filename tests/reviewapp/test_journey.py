"""The reviewer's daily path, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect

from findings.jobs.runner import run_job
from reviewapp import demo
from tests.support.browser import serious_faults
from tests.support.desk import VECTOR

pytestmark = pytest.mark.browser


def shown(page):
    return page.locator("#pane .title")


def tab_to(page, words):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent").strip().startswith(words):
            return page.keyboard.press("Enter")
    raise AssertionError(f"the keyboard does not reach {words}")


def test_from_an_upload_to_a_publication_by_keyboard(browse, cast, tmp_path):
    page = browse("reviewer", "/p/shop/")
    assert serious_faults(page) == {}
    tab_to(page, "Upload a report")
    page.set_input_files("[name=report]", demo.FOLDER / "run.json")
    page.set_input_files("[name=source]", shutil.make_archive(tmp_path / "source", "zip", demo.FOLDER, "source"))
    tab_to(page, "Import")
    expect(page.locator("progress")).to_be_visible()
    run_job(cast.project.jobs.get().pk)
    expect(page.get_by_role("heading", name="Citations that do not match")).to_be_visible()
    assert serious_faults(page) == {}

    tab_to(page, "Triage its findings")
    expect(shown(page)).to_be_visible()
    page.keyboard.type("/debug log\n")
    expect(shown(page)).to_contain_text("debug log")
    assert serious_faults(page) == {}
    page.keyboard.type("pI read the path.")
    page.keyboard.press("Tab")
    page.keyboard.type(f"{VECTOR}\n")
    expect(page.locator("#toasts")).to_contain_text("you promoted it at high")

    page = browse("approver")
    tab_to(page, "Anyone can read")
    expect(page.get_by_text("exactly what will be published")).to_be_visible()
    assert serious_faults(page) == {}
    page.keyboard.press("b")
    page.keyboard.press("Enter")
    page.wait_for_url("**/publications/1/")
    expect(page.locator("main")).to_contain_text("unconfirmed", ignore_case=True)


def test_a_rejection_moves_on_without_a_page_load_and_can_be_undone(browse, desk):
    first, second, _ = desk.many(3)
    page = browse("reviewer", "/p/shop/")
    expect(shown(page)).to_have_text(first.title)
    page.evaluate("window.samePage = true")
    page.keyboard.type("r5It is a constant.\n")
    expect(shown(page)).to_have_text(second.title)
    assert (desk.case(first).finding.failed_gate, desk.case(first).events[0].reason) == ("proof", "It is a constant.")
    page.keyboard.press("u")
    expect(shown(page)).to_have_text(first.title)
    assert desk.case(first).finding.state == "open"
    page.keyboard.type("jjk")
    expect(shown(page)).to_have_text(second.title)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Reject")
    assert page.evaluate("window.samePage")


def test_a_colleagues_decision_is_shown_and_the_typed_reason_is_kept(browse, desk):
    finding = desk.finding()
    page = browse("reviewer", "/p/shop/")
    expect(shown(page)).to_be_visible()
    desk.promote(finding, "colleague")
    page.keyboard.type("r3Nothing calls it.\n")
    expect(page.locator("#pane [role=alert]")).to_contain_text("promoted it at high")
    expect(page.locator(".reject textarea")).to_have_value("Nothing calls it.")
    assert desk.case(finding).finding.state == "promoted"


def test_the_claim_its_first_exhibit_and_the_decision_bar_fit_one_screen(browse, desk):
    page = browse("owner", f"/findings/{desk.load_demo()['D1'].pk}/")
    for part in (".title", ".exhibit .cited", ".decide"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    assert serious_faults(page) == {}
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_decision_needs_no_javascript(browse, desk):
    finding = desk.finding()
    page = browse("reviewer", "/p/shop/", java_script_enabled=False)
    page.get_by_role("link", name=finding.title).click()
    page.locator(".reject summary").click()
    page.get_by_label("Scope").check()
    page.locator(".reject textarea").fill("Not ours.")
    page.locator(".reject button.primary").click()
    expect(page.locator(".facts .state")).to_have_text("rejected: out of scope")
