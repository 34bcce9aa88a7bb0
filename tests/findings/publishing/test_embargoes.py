"""What leaves the dashboard holds no words of a flaw under embargo, unless somebody asks for them."""

import pytest
from click.testing import CliRunner

from findings.merging.actions.merge import merge
from findings.outbox.delivery import deliver
from findings.outbox.enqueue import call_webhook
from findings.publishing.actions.retract import retract
from findings.triage.actions.reopen import reopen
from reviewapp import boot
from reviewapp.cli import main
from reviewapp.exporting import FORMATS
from tests.findings.publishing.disclosing import days_ahead, embargo
from tests.findings.publishing.opening import open_pages, opening_form
from tests.support.publishing import ALONE, exported, loaded
from tests.support.runtime import open_test
from tests.support.tokens import api_client

CVE = "CVE-2026-1111"


@pytest.fixture
def flaws(desk):
    """Flaw 2 is published. Flaw 3 is too, under embargo, with Flaw 4 merged into it. Flaw 5 is an embargoed draft."""
    free, held, merged, draft = desk.many(4, cve=CVE)
    desk.act(merge, merged, other=held.pk)
    desk.publish(free, waivers=ALONE)
    desk.publish(held, waivers=ALONE, embargo_until=days_ahead(3))
    embargo(desk, draft, days_ahead(3))
    return free, held, merged, draft


def named(text):
    return [number for number in range(2, 6) if f"Flaw {number}" in text]


def test_every_export_leaves_them_out_unless_asked_and_counts_them(desk, flaws):
    for name in FORMATS:
        assert [named(exported(desk, name, published=each)) for each in (True, False)] == [[2], [2]], name
    assert named(exported(desk, "csv", embargoed=True)) == [2, 3, 5]
    assert named(exported(desk, "csv", published=True, embargoed=True)) == [2, 3]
    assert named(exported(desk, "csv", numbers=(2,))) == [3]
    assert [loaded(desk, "json", published=each)["embargoed_left_out"] for each in (True, False)] == [1, 2]
    for name in ("html", "markdown"):
        assert "Left out: 2 under embargo." in exported(desk, name)
        assert "embargo" not in exported(desk, name, public=True).partition("</style>")[2 if name == "html" else 0]


def test_the_page_the_command_and_the_api_do_the_same(desk, flaws, signed_in, monkeypatch):
    monkeypatch.setattr(boot, "ready", lambda: None)
    api, viewer = api_client(desk.project), signed_in("viewer")
    for route, count, every in (("publications", 1, [2, 3]), ("findings", 3, [2, 3, 4, 5])):
        plain, asked = (api.get(f"/api/v1/projects/shop/{route}{query}") for query in ("", "?embargoed=true"))
        assert (named(plain.text), plain.json()["embargoed_left_out"], named(asked.text)) == ([2], count, every)
    for client, address in ((api, "/api/v1/projects/shop/export"), (viewer, "/p/shop/export/")):
        plain, asked = (client.get(address, {"format": "csv", **more}) for more in ({}, {"embargoed": "1"}))
        assert [named(each.getvalue().decode()) for each in (plain, asked)] == [[2], [2, 3, 5]]
        assert plain["Embargoed-Left-Out"] == "2"
    assert "Include 1 under embargo" in viewer.get("/p/shop/publications/").text
    plain, asked = (CliRunner().invoke(main, f"export --project shop --published {f}") for f in ("", "--embargoed"))
    assert (named(plain.stdout), named(asked.stdout), asked.stderr) == ([2], [2, 3], "")
    assert "Left out: 1 under embargo. Pass --embargoed" in plain.stderr


def test_its_open_questions_are_left_out_with_it(desk):
    embargo(desk, open_test(desk)[0], days_ahead(3))
    listed = api_client(desk.project).get("/api/v1/projects/shop/unknowns").json()
    assert (listed["items"], listed["embargoed_left_out"], loaded(desk, "json")["unknowns"]) == ([], 1, [])
    assert len(loaded(desk, "json", embargoed=True)["unknowns"]) == 1


def test_openvex_does_not_call_a_cve_harmless_because_its_real_finding_is_left_out(desk):
    harmless, real = desk.many(2, cve=CVE)
    desk.reject(harmless)
    desk.publish(real, waivers=ALONE, embargo_until=days_ahead(3))
    desk.promote(desk.finding(cve="CVE-2026-2222"))
    assert [each["vulnerability"]["name"] for each in loaded(desk, "openvex")["statements"]] == ["CVE-2026-2222"]


def test_no_call_or_mail_has_a_title_under_embargo_though_it_was_queued_before(desk, post_office, flaws):
    free, held, merged, _ = flaws
    call_webhook("test", "remediation.reminded", merged, {"ticket": "https://tracker.test/Flaw 4", "cycle": 1})
    deliver()
    heard = {
        tuple(call["data"]["finding"][name] for name in ("id", "title", "embargo_until")) for call in post_office.calls
    }
    until = str(days_ahead(3))
    assert heard == {(free.pk, "Flaw 2", None), (held.pk, None, until), (merged.pk, None, until)}
    assert (named(str(post_office.calls)), post_office.calls[-1]["data"]["cycle"]) == ([2], 1)
    assert post_office.mails
    assert named("".join(map(str, post_office.mails))) == []


def test_the_owner_sees_what_opens_and_nothing_opens_that_they_did_not_see(desk, flaws, client, signed_in):
    assert signed_in("owner").post("/p/shop/settings/public/", {"public": "1"}).status_code == 409
    form = opening_form(desk.cast.owner)
    assert list(map(named, form.page_text.split("when their embargo ends"))) == [[2], [3]]
    embargo(desk, flaws[1], None)
    refused = form.send()
    assert (refused.status_code, "Public at once: 2" in refused.text) == (409, True)
    assert client.get("/advisories/shop/").status_code == 404
    open_pages(desk.cast.owner)
    assert named(client.get("/advisories/shop/").text) == [2, 3]


@pytest.mark.parametrize("merged", [False, True])
def test_a_retracted_publication_whose_finding_is_under_embargo_again_stays_shut(desk, client, merged):
    finding, other = desk.many(2)
    publication = desk.publish(finding, waivers=ALONE)
    desk.act(retract, finding, "approver", reason="Too early.")
    desk.act(reopen, finding)
    if merged:
        desk.act(merge, finding, other=other.pk)
    embargo(desk, other if merged else finding, days_ahead(3))
    assert loaded(desk, "json", published=True)["findings"] == []
    assert "its finding is under embargo" in opening_form(desk.cast.owner).page_text
    open_pages(desk.cast.owner)
    assert [client.get(f"/advisories/shop/{route}").status_code for route in ("", "1/", "1/json")] == [200, 404, 404]
    assert publication.amendments.get().content["disclosure"]["embargo_until"] == str(days_ahead(3))


def test_a_merge_into_a_longer_embargo_holds_a_retracted_publication_as_long(desk):
    finding, other = desk.many(2)
    publication = desk.publish(finding, waivers=ALONE, embargo_until=days_ahead(3))
    desk.act(retract, finding, "approver", reason="Too early.")
    desk.act(reopen, finding)
    embargo(desk, other, days_ahead(9))
    desk.act(merge, finding, other=other.pk)
    amended = publication.amendments.get().content
    assert (amended["by"], amended["disclosure"]["embargo_until"]) == ("a reviewer", str(days_ahead(9)))
