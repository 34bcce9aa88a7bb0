"""One flaw goes through four people. Each finds every step from their inbox alone."""

import hashlib
import zipfile

import pytest
from playwright.sync_api import expect

from findings.models import Membership
from tests.support.browser import serious_faults
from tests.support.desk import VECTOR, claim, verdict
from tests.support.vendors import scan_the_fix

pytestmark = [pytest.mark.browser, pytest.mark.slow]

PEOPLE = ("reviewer", "tester", "approver", "colleague")


def take_up(page, reason):
    page.get_by_role("link", name="Inbox").click()
    page.locator(".turns li", has_text=reason).get_by_role("link").click()
    page.wait_for_load_state()


def press(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()


def decide(page, action, button, **fields):
    page.locator(f".decide .{action} > summary").click()
    for name, value in fields.items():
        page.locator(f".decide .{action} [name={name}]").fill(value)
    press(page, button)


def record(page, claim_showed):
    page.get_by_label("Probe 1, claim").select_option(claim_showed)
    page.get_by_label("Probe 2, must be allowed").select_option("reproduced")
    page.get_by_label("Environment").fill("PHP 8.3")
    page.get_by_label("What you did not check").fill("Multisite")
    page.get_by_label("Artifacts").set_input_files({"name": "reply.txt", "mimeType": "text/plain", "buffer": b"uid=33"})
    press(page, "Record the result")


def test_a_flaw_is_assigned_blocked_tested_promoted_sent_back_approved_sent_fixed_and_retested(browse, desk):
    Membership.objects.filter(user__username="owner").delete()
    desk.scan(claim(component={"name": "shop", "version": "5.3.1"}), verifications=verdict("needs_runtime_test"))
    reviewer, tester, approver, colleague = pages = [browse(name) for name in PEOPLE]

    take_up(colleague, "has no tester")
    colleague.get_by_label("Assign to").select_option("tester")
    press(colleague, "Assign")

    take_up(tester, "colleague assigned")
    tester.get_by_label("Message").fill("Staging is down.")
    press(tester, "I am blocked")
    take_up(colleague, "tester is blocked")
    colleague.get_by_label("Message").fill("It is up again.")
    press(colleague, "Comment")

    take_up(tester, "colleague replied")
    tester.get_by_role("link", name="Write the probes").click()
    for field in tester.locator("[name$=observable], [name$=artifact]").all():
        field.fill("The reply holds the output of id.")
    press(tester, "Freeze the probes")
    record(tester, "reproduced")

    take_up(colleague, "tester recorded a result")
    colleague.locator(".decide .assign > summary").click()
    colleague.get_by_label("Assign to").select_option("reviewer")
    press(colleague, "Assign")
    take_up(reviewer, "colleague assigned finding")
    decide(reviewer, "promote", "Promote", vector=VECTOR)
    take_up(approver, "waits for approval")
    approver.get_by_text("Send it back…").click()
    approver.get_by_label("What must change").fill("Say who can reach it.")
    press(approver, "Send back")
    take_up(reviewer, "approver sent finding")
    decide(reviewer, "promote", "Promote", reason="Any guest can.")
    take_up(approver, "waits for approval")
    approver.get_by_label("Embargo").fill("2099-01-31")
    press(approver, "Approve and publish")

    take_up(reviewer, "Send it to its vendor")
    reviewer.get_by_label("reply.txt").check()
    press(reviewer, "Prepare for the vendor")
    with reviewer.expect_download() as download:
        reviewer.get_by_role("link", name="Download SHOP-1.zip").click()
    assert zipfile.ZipFile(download.value.path()).read("SHOP-1/artifacts/1/reply.txt") == b"uid=33"
    assert serious_faults(reviewer) == {}
    reviewer.get_by_label("Sent to").fill("psirt@vendor.test")
    press(reviewer, "Record that I sent it")
    expect(reviewer.locator(".timeline")).to_contain_text(
        hashlib.sha256(download.value.path().read_bytes()).hexdigest()
    )

    scan_the_fix(desk)
    take_up(reviewer, "Retest it")
    reviewer.get_by_label("The version to test").fill("5.3.2")
    press(reviewer, "Ask for the retest")
    take_up(tester, "reviewer assigned")
    record(tester, "control_held")
    take_up(reviewer, "verified the fix")
    expect(reviewer.get_by_text("Fix verified in 5.3.2.")).to_be_visible()
    take_up(approver, "Publish its version")
    expect(approver.get_by_label("Fixed in version")).to_have_value("5.3.2")
    press(approver, "Publish the amendment")

    for page in pages:
        page.get_by_role("link", name="Inbox").click()
        expect(page.get_by_text("Nothing waits for you.")).to_be_visible()
