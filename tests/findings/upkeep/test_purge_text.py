from pathlib import Path

import pytest
from django.contrib.auth.models import User
from msgspec.structs import asdict

from findings.access import access_project
from findings.errors import Refused
from findings.evidence.purge_selection import suggested_pieces
from findings.jobs.runner import run_job
from findings.masking.purged_text import MIN_PIECE_LENGTH
from findings.models import Excerpt, Finding, Job, Project
from findings.publishing.actions.correct import correct
from findings.publishing.advisory_text import AdvisoryText
from findings.source.stored_files import project_files
from findings.triage.actions.comment import comment
from findings.upkeep.actions.purge_text import purge_text
from findings.upkeep.audit import audit_project
from reviewapp.backups.restore import restore
from reviewapp.exporting import FORMATS
from tests.findings.publishing.disclosing import record_disclosure
from tests.formats import history, rich
from tests.formats.contents import rows
from tests.support.browser import serious_faults
from tests.support.desk import ENTRY, SINK, claim, exhibit, php, run_file, verdict
from tests.support.publishing import edit
from verifier.vocabulary import LabelledEnum

pytestmark = pytest.mark.slow

LEAK = "otter-lamp-41"  # Fictional, and of no shape that redaction knows.
LINE = f'connect( "db", "{LEAK}" );'


def scan(desk, shift=0):
    """The leak as a sink, as a neighbour's context, in a misquote, and in a tool's and a verifier's words."""
    desk.write({"app/run.php": php({5: ENTRY, 15 + shift: SINK, 16 + shift: LINE})})
    claims = [
        claim(exhibit(LINE, 16 + shift), id="D1", title=f"Uses {LEAK}", claim="x" * 1995 + LEAK, preconditions=[LEAK]),
        claim(id="D2", rule="R2"),
        claim(exhibit(f'connect( "db",  "{LEAK}", 1 );', 16) | {"note": LEAK}, id="D3", rule="R3"),
    ]
    passes = verdict("supported", rationale=LEAK)
    passes[0]["verdicts"] += [{"discovery": name, "verdict": "supported"} for name in ("D2", "D3")]
    report = run_file(*claims, verifications=passes)
    rich.upload(desk, report, desk.folder)
    return list(Finding.objects.order_by("id"))


def purge(desk, text=LEAK):
    return purge_text(access_project(desk.cast.owner, "shop"), text=text, reason=f"{text} leaked.")


def tables_holding(text):
    return sorted(label for label, listed in rows().items() if text in str(listed))


def test_the_text_goes_from_every_table_and_upload_and_no_digest_breaks(desk, signed_in):
    leaky, neighbour, _ = scan(desk)
    comment(leaky.pk, by=desk.cast.tester, reason=f"Is {LEAK} real?")
    publication = desk.publish(neighbour)
    assert len(tables_holding(LEAK)) >= 5

    assert purge(desk) == []

    assert (tables_holding(LEAK[:5]), project_files(desk.project.pk), audit_project(desk.project)) == ([], [], [])
    page = signed_in("viewer").get(f"/p/shop/publications/{publication.number}/").text
    assert "[REDACTED]" in page
    assert publication.digest in page
    for finding in (leaky, neighbour):
        assert finding.events.get(action="purge").reason == "[REDACTED] leaked."
    assert desk.project.events.latest("id").summary == (
        "purged leaked text (excerpts changed: 3; uploaded sources deleted: 1)"
    )


@pytest.mark.parametrize("text", [LEAK, LINE, "tter-lam"])
def test_later_imports_and_browsing_honour_a_purge_when_the_code_moves(desk, signed_in, text):
    leaky, *_ = scan(desk)
    desk.reject(leaky)
    purge(desk, text)
    assert [finding.state for finding in scan(desk, shift=1)] == ["rejected", "open", "open"]
    assert tables_holding(text) == []
    page = signed_in("viewer").get(f"/findings/{leaky.pk}/file/?path=app/run.php").text.partition("data-pick")[2]
    in_a_title = f"Uses {LEAK}" * (text == LINE)  # The margin shows it, and it does not hold the purged line.
    assert ("step_20" in page, LEAK in page.replace(in_a_title, "")) == (True, False)


def test_a_publications_own_words_are_frozen_and_the_owner_is_told(desk):
    leaky, *_ = scan(desk)
    desk.publish(leaky, waivers={"not_alone": "It has no entrypoint."})
    assert "publications: 1" in map(str, purge(desk))
    assert audit_project(desk.project) == []


def test_a_word_of_the_ledgers_own_is_masked_only_in_free_text(desk):
    desk.write({"app/run.php": php({5: ENTRY, 15: "anchored( entrypoint );"})})
    finding = desk.finding(exhibit(ENTRY, 5, "entrypoint"), exhibit("anchored( entrypoint );"))
    purge_text(access_project(desk.cast.owner, "shop"), text="anchored\r\nentrypoint\r\n", reason="Test.")
    assert [each.exhibit.text for each in desk.case(finding).exhibits] == [ENTRY, "[REDACTED]( [REDACTED] );"]
    assert audit_project(desk.project) == []


@pytest.mark.parametrize(("text", "refusal"), [(" ", "Give the text"), ("otter", "too short")])
def test_only_text_that_is_long_enough_can_be_purged(desk, text, refusal):
    scan(desk)
    with pytest.raises(Refused, match=refusal):
        purge(desk, text)
    assert not desk.project.purges.exists()


def test_an_owner_purges_text_that_no_excerpt_holds_and_can_do_so_again(desk, signed_in):
    finding, owner, address = desk.finding(component={"name": LEAK}), signed_in("owner"), "/p/shop/settings/purge/text/"
    edit(desk, finding, steps=(LEAK,), proof=LEAK, fix=LEAK, credit=LEAK, vendor=LEAK)
    assert address in owner.get("/p/shop/settings/").text
    assert "Check its spelling" in owner.post(address, {"step": "look", "text": "otter-lamp-14"}).text
    for _ in range(2):
        comment(finding.pk, by=desk.cast.tester, reason=f"Is {LEAK} real?")
        assert "No row of this project" in owner.post(address, {"step": "purge", "text": LEAK, "reason": "Leak."}).text
        assert (tables_holding(LEAK), audit_project(desk.project)) == ([], [])


def test_the_literals_of_a_line_are_suggested_before_the_line():
    line = """login('otter lamp 41', "x", `heron-7`);"""
    assert suggested_pieces(Excerpt(text=line)) == ["otter lamp 41", "heron-7", line]


@pytest.mark.parametrize("order", ["write purge publish", "write publish purge", "purge write publish"])
def test_nothing_that_a_publications_readers_get_holds_purged_text(desk, signed_in, order):
    Project.objects.update(is_public=True)
    finding = desk.finding(cve="CVE-2026-12345")
    texts = {name: LEAK for name, value in asdict(AdvisoryText(title="")).items() if value == ""}

    def write():
        masked = order.startswith("purge")  # A mask is no version, so those fields would refuse it.
        versions = {"first_version": "", "last_version": ""} if masked else {}
        edit(desk, finding, **texts | versions, steps=(LEAK,), preconditions=(LEAK,))
        record_disclosure(desk, finding, fixed_in="2.0" if masked else LEAK)

    def publish():
        desk.publish(finding)
        desk.act(correct, finding, "approver", reason=f"It is {LEAK}.")

    for step in order.split():
        {"write": write, "publish": publish, "purge": lambda: purge(desk)}[step]()
    public = ["", "feed.xml", "1/", "1/html", "1/markdown", "1/json", "1/osv"]
    addresses = [f"/advisories/shop/{each}" for each in public]
    addresses += [f"/p/shop/export/?published=1&format={name}" for name in FORMATS]
    shown = {address: signed_in("viewer").get(address).getvalue().decode() for address in addresses}
    assert [address for address, text in shown.items() if LEAK in text or "REDACTED" not in text] == []
    assert audit_project(desk.project) == []


def test_purging_the_products_own_words_and_digests_breaks_nothing_that_is_stored(transactional_db):
    """If this fails for a new field that is not text, name the field in `findings.masking.text_fields`."""
    with history.at_the_time():
        restore(Path(history.__file__).parent / "0.1.0/history.zip", replace=True, tell=lambda line: None)
        access, pages = access_project(User.objects.get(username="owner"), "shop"), history.pages()
        words = {member.value for kind in LabelledEnum.__subclasses__() for member in kind}
        words |= {"2026-0", "CVSS:3", *(digest[:8] for digest in Excerpt.objects.values_list("digest", flat=True))}
        pieces = sorted(word for word in words if len(word) >= MIN_PIECE_LENGTH)
        for start in range(0, len(pieces), 100):
            purge_text(access, text="\n".join(pieces[start : start + 100]), reason="Test.")
        assert {path: each[0] for path, each in history.pages().items()} == {
            path: each[0] for path, each in pages.items()
        }
        assert audit_project(access.project) == []
        history.run_waiting_jobs(run_job)
        assert set(Job.objects.filter(state__in=["queued", "running"])) == set()


def test_only_an_owner_is_offered_a_purge_and_can_make_it(desk, signed_in):
    leaky, *_ = scan(desk)
    page, form = f"/p/shop/settings/purge/{Excerpt.objects.get(text=LINE).digest}/", {"step": "purge", "text": LEAK}
    assert [page in signed_in(name).get(f"/findings/{leaky.pk}/").text for name in ("approver", "owner")] == [0, 1]
    people = ("outsider", "approver", "owner")
    assert [signed_in(name).post(page, form | {"reason": "Leak."}).status_code for name in people] == [404, 403, 200]


@pytest.mark.browser
def test_an_owner_sees_where_the_text_stands_and_then_purges_it(browse, desk):
    leaky, *_ = scan(desk)
    page = browse("owner", f"/findings/{leaky.pk}/")
    page.get_by_label("More about this citation").click()
    page.get_by_role("link", name="Purge").click()
    page.get_by_label("The text to purge").fill(LEAK)
    page.get_by_role("button", name="Show where it stands").click()
    page.get_by_label("Reason").fill("A password.")
    assert (page.get_by_role("row", name="Excerpts 3").count(), serious_faults(page)) == (1, {})
    page.get_by_role("button", name="Purge it for good").click()
    page.get_by_role("link", name="Back to the finding").click()
    page.get_by_text("purged leaked text").wait_for()
    assert LEAK not in page.content()
