"""The demo's nonce finding, from its test's assignment to a publication, in a real browser."""

import pytest
from playwright.sync_api import expect

from reviewapp import demo
from tests.support.browser import serious_faults
from tests.support.runtime import runner_output
from verifier.probes.freezing import probes_digest
from verifier.probes.probe_file import read_probe_file

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_a_test_is_assigned_frozen_and_recorded_and_the_publication_says_so(browse, desk):
    finding = desk.load_demo()["D2"]
    page = browse("reviewer", "/p/shop/tests/")
    page.get_by_label(f"Select test {finding.unknowns.get().pk}").check()
    page.get_by_label("Assign to").select_option("tester")
    page.get_by_label("Due").fill("2099-01-31")
    assert serious_faults(page) == {}
    page.get_by_role("button", name="Assign").click()
    expect(page.locator(".board section").nth(1)).to_contain_text("@tester due 31 Jan 2099")

    page = browse("tester")
    page.locator(".turns").get_by_role("link").click()
    expect(page.get_by_text(finding.track.anchoring.discovery.claim[:60])).to_be_hidden()
    expect(page.locator(".exhibit .cited").first).to_be_visible()
    page.get_by_role("link", name="Write the probes").click()
    page.get_by_label("A probe file").set_input_files(next((demo.FOLDER / "probes").glob("*export*.json")))
    page.get_by_role("button", name="Load a probe file").click()
    expect(page.get_by_role("group", name="Probe 4")).to_be_visible()
    assert serious_faults(page) == {}
    page.get_by_role("button", name="Freeze the probes").click()

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the probe file").click()
    output = runner_output(
        probes_digest(read_probe_file(download.value.path()).probes), "reproduced", "reproduced", "control_held"
    )
    page.get_by_label("The runner's output").set_input_files(
        {"name": "results.json", "mimeType": "application/json", "buffer": output.read()}
    )
    page.get_by_label("Environment").fill("WordPress 6.1 with Tidepool Forms alone")
    page.get_by_label("What you did not check").fill("Multisite")
    assert serious_faults(page) == {}
    page.get_by_role("button", name="Record the result").click()
    expect(page.get_by_role("heading", name="Result 1")).to_contain_text("reproduced")

    desk.promote(finding)
    page = browse("approver", f"/findings/{finding.pk}/approve/")
    page.get_by_role("button", name="Publish").click()
    page.wait_for_url("**/publications/1/")
    for words in ("reproduced", "An independent person", "WordPress 6.1 with Tidepool Forms alone", "Multisite"):
        expect(page.locator("main")).to_contain_text(words, ignore_case=True)
    expect(page.locator("main")).not_to_contain_text("unconfirmed", ignore_case=True)
