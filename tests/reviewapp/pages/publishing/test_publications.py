import json
import re

import pytest
from click.testing import CliRunner
from django.utils import timezone

from findings.models import Correction, Publication
from findings.publishing.actions.correct import correct
from findings.publishing.advisory import draft_advisory
from findings.publishing.advisory_text import as_form_values
from findings.triage.actions.dispute import dispute
from reviewapp.cli import main
from reviewapp.exporting import FORMATS
from reviewapp.pages.publishing.presenters.listing import publication_page
from tests.findings.publishing.opening import open_pages
from tests.support.desk import claim
from tests.support.forms import shown
from tests.support.markup import unwrapped
from tests.support.publishing import edit, exported, publish_many
from tests.support.tokens import api_client


def hidden(page):
    return dict(re.findall(r'<input type="hidden" name="(version|seen)" value="(\w+)"', page.text))


def wording(desk, finding, **fields):
    return as_form_values(draft_advisory(desk.case(finding))) | {"version": finding.version} | fields


def sections(page):
    return page.text[page.text.index('<h1 class="title">') : page.text.index("<h2>Review</h2>")]


def test_what_the_approver_read_is_what_the_publication_shows(desk, signed_in):
    finding, approver = desk.load_demo()["D1"], signed_in("approver")
    desk.promote(finding)
    read = approver.get(f"/findings/{finding.pk}/approve/")
    assert "Nothing has changed." in read.text
    assert sections(approver.post(f"/findings/{finding.pk}/approve/", hidden(read), follow=True)) == sections(read)
    assert Publication.objects.count() == 1


def test_the_approver_sees_the_words_that_a_run_or_a_person_changed_since_the_promotion(desk, signed_in):
    finding, approver = desk.finding(preconditions=["Debugging is on."]), signed_in("approver")
    desk.promote(finding)
    address = f"/findings/{finding.pk}/approve/"
    read = approver.get(address)
    desk.scan(claim(preconditions=["Debugging is off."]))
    refused = approver.post(address, hidden(read) | {"reason": "Looks right."})
    assert refused.status_code == 409
    assert "<del>on. </del><ins>off. </ins>" in refused.text
    assert ">Looks right.</textarea>" in refused.text
    edit(desk, finding, title="A <b> is built from input")
    assert "<del>command </del><ins>&lt;b&gt; </ins>" in approver.get(address).text


def test_the_form_tidies_lists_and_classes(desk, signed_in):
    finding = desk.finding()
    typed = wording(desk, finding, steps="1. Sign in.\r\n\r\n2) Go.\r\n", cwe="CWE-78; cwe-20 78")
    assert signed_in("reviewer").post(f"/findings/{finding.pk}/edit-advisory/", typed).status_code == 302
    advisory = draft_advisory(desk.case(finding))
    assert (advisory.steps, advisory.cwe) == (("Sign in.", "Go."), (78, 20))


def test_a_refused_edit_keeps_what_was_typed_and_a_stale_one_shows_the_clash(desk, signed_in):
    finding, reviewer = desk.finding(), signed_in("reviewer")
    address, typed = f"/findings/{finding.pk}/edit-advisory/", wording(desk, finding, summary="An hour's work")
    edit(desk, finding, "colleague", summary="Theirs")
    bad = reviewer.post(address, typed | {"cwe": "XSS"})
    assert (bad.status_code, "An hour&#x27;s work" in bad.text, hidden(bad)) == (400, True, {"version": "1"})
    stale = reviewer.post(address, typed)
    assert (stale.status_code, "An hour&#x27;s work</textarea>" in stale.text, "<del>Theirs" in stale.text) == (
        409,
        True,
        True,
    )
    assert reviewer.post(address, typed | hidden(stale)).status_code == 302


def test_corrections_stand_on_top_newest_first_and_the_earlier_text_stays(desk, signed_in):
    finding, approver = desk.publish(desk.finding()).finding, signed_in("approver")
    before = sections(approver.get("/p/shop/publications/1/"))
    for version, action in ((3, "correct"), (4, "retract")):
        assert (
            approver.post(f"/findings/{finding.pk}/{action}/", {"version": version, "reason": "So."}).status_code == 302
        )
    page, today = approver.get("/p/shop/publications/1/"), timezone.localdate()
    assert (
        page.text.index("Retraction 2")
        < page.text.index(f"Correction 1, {today.day} {today:%b %Y}")
        < page.text.index(before)
    )


@pytest.mark.parametrize(("decide", "warned"), [("publish", True), ("promote", False)])
def test_the_form_that_resolves_a_dispute_says_when_its_reason_goes_public(desk, signed_in, decide, warned):
    finding = desk.finding()
    getattr(desk, decide)(finding)
    desk.act(dispute, finding, "tester", reason="It is test code.")
    page = signed_in("owner").get(f"/findings/{finding.pk}/").text
    assert ("Who is right?" in page, "goes public with it" in page) == (True, warned)


def test_one_form_retracts_what_a_run_produced(desk, signed_in):
    publish_many(desk, 3)
    desk.publish(desk.finding())
    approver, run = signed_in("approver"), desk.project.runs.get(scope="many")
    address = f"/p/shop/runs/{run.pk}/correct/"
    assert address in approver.get(f"/p/shop/runs/{run.pk}/").text
    ticked = re.findall(r'name="finding" value="([\d:]+)" checked', unwrapped(approver.get(address)))
    assert approver.post(address, {"kind": "retraction", "reason": "Kept."}).text.count("Kept.</textarea>") == 1
    approver.post(address, {"finding": ticked, "kind": "retraction", "reason": "The model saw old code."})
    assert sorted(Correction.objects.filter(kind="retraction").values_list("publication__number", flat=True)) == [
        1,
        2,
        3,
    ]


def test_a_disclosure_is_recorded_from_its_page_and_printed(desk, signed_in):
    address, reviewer = f"/findings/{desk.publish(desk.finding()).finding_id}/disclosure/", signed_in("reviewer")
    seen = shown(reviewer, address)
    refused = signed_in("approver").post(address, seen | {"sent_on": "03/04/2026", "cve": "CVE-2026-0001"})
    assert (refused.status_code, 'value="CVE-2026-0001"' in refused.text) == (400, True)
    signed_in("approver").post(address, seen | {"sent_on": "2026-04-03", "cve": "CVE-2026-0001"})
    page = reviewer.get("/p/shop/publications/1/").text
    assert ("3 Apr 2026" in page, "CVE-2026-0001" in page) == (True, True)


def test_outsiders_get_404_and_members_without_the_right_403(desk, signed_in):
    finding, run = desk.publish(desk.finding()).finding, desk.project.runs.get()
    outsider, viewer = signed_in("outsider"), signed_in("viewer")
    reads = ["/p/shop/publications/", "/p/shop/publications/1/", "/p/shop/export/", "/p/shop/approvals/"]
    for address in (*reads, f"/findings/{finding.pk}/approve/", f"/findings/{finding.pk}/disclosure/"):
        assert (outsider.get(address).status_code, viewer.get(address).status_code) == (404, 200), address
    actions = ("approve", "edit-advisory", "disclosure", "embargo", "correct", "retract")
    for address in (*(f"/findings/{finding.pk}/{each}/" for each in actions), f"/p/shop/runs/{run.pk}/correct/"):
        assert (outsider.post(address).status_code, viewer.post(address).status_code) == (404, 403), address


def test_the_page_the_api_and_the_command_give_the_same_file(desk, signed_in, monkeypatch):
    monkeypatch.setattr("reviewapp.boot.ready", lambda: None)
    publish_many(desk, 3)
    viewer, api = signed_in("viewer"), api_client(desk.project)
    for name in FORMATS.keys() - {"openvex"}:
        expected, query = exported(desk, name, numbers=(1, 3)).encode(), f"?format={name}&number=1&number=3"
        page = viewer.get("/p/shop/export/" + query)
        assert page.streaming
        assert page.getvalue() == (b"\xef\xbb\xbf" if name == "csv" else b"") + expected
        assert api.get("/api/v1/projects/shop/export" + query).getvalue() == expected
        command = CliRunner().invoke(
            main, ["export", "--project", "shop", "--format", name, "--number", "1", "--number", "3"]
        )
        assert command.stdout_bytes == expected
    assert api_client(desk.project, can_read=False).get("/api/v1/projects/shop/export").status_code == 403
    assert isinstance(
        json.loads(CliRunner().invoke(main, "export --project shop --format osv --published").stdout), list
    )


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        ("format=pdf", 400, "Choose a format"),
        ("number=7", 404, "no publication 7"),
        ("format=openvex", 400, "CVE id"),
        ("state=open&published=1", 400, "cannot be combined"),
    ],
)
def test_an_export_that_cannot_be_made_is_refused_before_it_starts(desk, signed_in, query, status, words):
    response = signed_in("viewer").get(f"/p/shop/export/?{query}")
    assert (response.status_code, words in response.text) == (status, True)


def test_the_list_is_paged_without_a_gap(desk, rf):
    publish_many(desk, 3)
    first = publication_page(desk.project, desk.project.publications.all(), rf.get("/"), 2)
    second = publication_page(desk.project, desk.project.publications.all(), rf.get("/", {"before": first.before}), 2)
    assert ([row.number for row in first.rows + second.rows], second.before) == ([3, 2, 1], None)


def test_no_page_makes_more_than_twelve_queries(desk, signed_in, django_assert_max_num_queries):
    for publication in publish_many(desk, 6):
        desk.act(correct, publication.finding, "approver", reason="So.")
    finding, owner = desk.load_demo()["D1"], signed_in("owner")
    desk.promote(finding)
    open_pages(desk.cast.owner)
    own = [f"/findings/{finding.pk}/{name}/" for name in ("approve", "edit-advisory", "disclosure")]
    shared = [
        "publications/",
        "publications/1/",
        "approvals/",
        f"runs/{desk.project.runs.earliest('id').pk}/correct/?version=1",
    ]
    for address in (*own, *(f"/p/shop/{each}" for each in shared), "/advisories/shop/", "/advisories/shop/feed.xml"):
        with django_assert_max_num_queries(12):
            assert owner.get(address).status_code == 200
