"""Every way to publish shows what goes public first, and publishes only that."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from findings.models import Project, Publication
from tests.findings.publishing.disclosing import embargo, record_disclosure
from tests.findings.publishing.opening import open_pages
from tests.support.desk import SINK, VECTOR
from tests.support.publishing import edit

HTMX = {"HX-Request": "true"}
CHANGES = {
    "a CVE id": lambda desk, finding: record_disclosure(desk, finding, cve="CVE-2026-12345"),
    "a fixed version": lambda desk, finding: record_disclosure(desk, finding, fixed_in="2.4.1"),
    "a date": lambda desk, finding: record_disclosure(desk, finding, sent_on=day(0)),
    "no embargo": lambda desk, finding: embargo(desk, finding, None, "owner"),
    "a shorter embargo": lambda desk, finding: embargo(desk, finding, day(1), "owner"),
    "a public project": lambda desk, finding: open_pages(desk.cast.owner),
}


def day(days_ahead):
    return timezone.localdate() + timedelta(days=days_ahead)


@pytest.fixture
def finding(desk):
    finding = desk.finding()
    desk.promote(finding)
    embargo(desk, finding, day(2), "owner")
    return finding


def read(client, finding):
    return client.get(f"/findings/{finding.pk}/approve/", headers={"Accept": "application/json"}).json()


def publish(client, finding, shown):
    return client.post(f"/findings/{finding.pk}/publish/", {name: shown[name] for name in ("version", "seen")})


def test_a_script_reads_what_goes_public_with_the_digest_that_the_page_holds(desk, signed_in, finding):
    approver = signed_in("approver")
    shown = read(approver, finding)
    assert (shown["content"]["advisory"]["title"], shown["exhibits"][1]["text"]) == (finding.title, SINK)
    assert shown["content"]["disclosure"]["embargo_until"] == str(day(2))
    assert f'value="{shown["seen"]}"' in approver.get(f"/findings/{finding.pk}/approve/").text
    assert publish(approver, finding, shown).url == "/p/shop/publications/1/"


@pytest.mark.parametrize("change", CHANGES)
def test_nothing_is_published_if_anything_that_goes_public_changed_after_it_was_read(desk, signed_in, finding, change):
    approver = signed_in("approver")
    shown = read(approver, finding)
    CHANGES[change](desk, finding)
    refused = publish(approver, finding, shown)
    assert (refused.status_code, "changed after you read it" in refused.text) == (409, True)
    assert not Publication.objects.exists()
    assert publish(approver, finding, read(approver, finding)).status_code == 302


def test_an_embargo_that_ran_out_while_the_page_was_open_is_a_change(signed_in, finding):
    shown = read(signed_in("approver"), finding)
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        assert publish(signed_in("approver"), finding, shown).status_code == 409


def test_a_post_without_the_digest_publishes_nothing_and_shows_the_text(desk, signed_in, finding):
    edit(desk, finding, fix="Words that no approver has read.")
    refused = signed_in("approver").post(f"/findings/{finding.pk}/publish/", {"version": finding.version})
    assert (refused.status_code, Publication.objects.count()) == (400, 0)
    assert ("needs the digest" in refused.text, "Words that no approver has read." in refused.text) == (True, True)


def test_publish_on_the_findings_page_leads_to_the_approval_page(signed_in, finding):
    approver, own = signed_in("approver"), f"/findings/{finding.pk}/"
    assert 'name="preview"' in approver.get(own).text
    fields = {"version": finding.version, "preview": "1"}
    assert approver.post(f"{own}publish/", fields).url == f"{own}approve/"
    assert approver.post(f"{own}publish/", fields, headers=HTMX)["HX-Redirect"] == f"{own}approve/"
    assert not Publication.objects.exists()


@pytest.mark.parametrize(("headers", "leads_by"), [({}, "Location"), (HTMX, "HX-Redirect")])
def test_somebody_who_works_alone_also_reads_it_between_promoting_and_publishing(desk, signed_in, headers, leads_by):
    Project.objects.update(works_alone=True)
    finding, owner = desk.finding(), signed_in("owner")
    own, fields = f"/findings/{finding.pk}/", {"version": 1, "vector": VECTOR, "publish": "1"}
    assert "Promote and publish" in owner.get(own).text
    assert owner.post(f"{own}promote/", fields, headers=headers)[leads_by] == f"{own}approve/"
    assert desk.case(finding).finding.state == "promoted"
    assert publish(owner, finding, read(owner, finding)).url == "/p/shop/publications/1/"
