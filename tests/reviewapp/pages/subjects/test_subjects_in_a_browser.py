import json

import pytest
from playwright.sync_api import expect

from tests.findings.switching.test_old_decisions import dismissed
from tests.support.browser import serious_faults
from tests.support.desk import VECTOR
from tests.support.scanners import alert, flaw, leak, scan, trivy, zap

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_a_packages_finding_goes_from_import_to_publication(browse, desk):
    desk.write({"requirements.txt": "leftpack==1.2.0\n", "app/parse.py": "from leftpack import parse\n"})
    scan(
        desk,
        trivy(flaw(), flaw(cve="CVE-2030-1002", fixed="1.4.0", severity="LOW"), flaw(name="zeta", cve="CVE-2030-1003")),
    )
    page = browse("reviewer", "/p/shop/packages/")
    expect(page.locator(".alert")).to_contain_text("Upgrade leftpack to 1.4.0")
    assert serious_faults(page) == {}
    finding = desk.project.findings.get(cve="CVE-2030-1001")
    page.goto(f"/findings/{finding.pk}/")
    expect(page.get_by_role("link", name="app/parse.py:1")).to_be_visible()
    assert serious_faults(page) == {}
    form = page.locator(f"form[action='/findings/{finding.pk}/promote/']")
    form.locator("xpath=ancestor::details[1]/summary").click()
    form.locator("[name=vector]").evaluate("(field, vector) => field.value = vector", VECTOR)
    form.get_by_role("button", name="Promote").first.click()
    expect(page.locator(".facts .state")).to_contain_text("promoted")

    page = browse("approver", f"/findings/{finding.pk}/approve/")
    page.get_by_role("button", name="Approve and publish").click()
    expect(page.locator(".advisory .name")).to_have_text("SHOP-1")
    for words in ("pkg:pypi/leftpack@1.2.0", "leftpack==1.2.0", "That the advisory affects it is the tool's word."):
        expect(page.locator(".advisory")).to_contain_text(words)


def test_a_secret_is_revoked_and_one_click_drafts_an_endpoints_probe(browse, desk):
    scan(desk, [leak()])
    scan(desk, zap(alert()))
    secret, endpoint = desk.project.findings.order_by("id")
    page = browse("reviewer", f"/findings/{secret.pk}/")
    page.get_by_text("Record that the secret was revoked").click()
    page.get_by_label("Where and how it was revoked").fill("Deleted in the provider's console.")
    page.get_by_role("button", name="Record the revocation").click()
    expect(page.get_by_text("which closes the finding")).to_be_visible()

    page.goto(f"/findings/{endpoint.pk}/")
    assert serious_faults(page) == {}
    page.get_by_role("button", name="Test this request").click()
    expect(page.locator("[name=path]").first).to_have_value("/search?q=probe")
    expect(page.locator("[name=headers]").first).to_have_value("Cookie: sid=${SID}")
    page.get_by_role("button", name="Freeze the probes").click()
    expect(page.get_by_role("heading", name="Frozen probes")).to_be_visible()


def test_old_decisions_are_loaded_and_only_the_sure_ones_are_ticked(browse, desk):
    doubtful, (sure, _) = desk.finding(), desk.many(2, rule="R2")
    alerts = json.dumps([dismissed(9), dismissed(2, "R2", "app/many.php"), dismissed(rule="R9")]).encode()
    page = browse("reviewer", "/p/shop/decisions/")
    page.locator("[name=file]").set_input_files({"name": "alerts.json", "mimeType": "text/plain", "buffer": alerts})
    page.get_by_role("button", name="Load as proposals").click()
    expect(page.get_by_text("No finding fits it.")).to_be_visible()
    assert serious_faults(page) == {}
    page.get_by_role("button", name="Accept the ticked proposals").click()
    expect(page.get_by_text("You accepted 1 proposal.")).to_be_visible()
    assert [desk.case(each).finding.state for each in (doubtful, sure)] == ["open", "rejected"]
