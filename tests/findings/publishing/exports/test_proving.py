"""`proofdesk check` on what was exported."""

import json
import re

import pytest

from findings.access import access_project
from findings.importing.import_report import import_report
from findings.projects.actions.projects import create_project
from findings.publishing.advisory import recomputed_digest
from findings.upkeep.actions.purge_text import purge_text
from reviewapp.exporting import FORMATS
from tests.findings.publishing.opening import open_pages
from tests.support.desk import ENTRY, SINK, exhibit, php
from tests.support.publishing import ALONE, check, checked_exhibits, edit, exported, loaded
from tests.verifier.readers.reading import read_saved
from verifier.sources import open_source

pytestmark = pytest.mark.slow

PROVABLE = ("json", "markdown", "html", "sarif")


def places(exhibits):
    return sorted((e["role"], e["path"], e["start_line"], e["end_line"], e["status"], e["text"]) for e in exhibits)


def test_every_exhibit_of_a_publication_anchors_again_with_its_role_and_lines(desk):
    desk.publish(desk.load_demo()["D1"])
    published = places(loaded(desk, "json", published=True)["findings"][0]["exhibits"])
    assert len(published) > 3
    for name in PROVABLE:
        assert places(checked_exhibits(desk, exported(desk, name, published=True))) == published, name


def test_findings_as_they_stand_are_anchored_or_refused_as_before(desk):
    desk.load_demo()
    before = places(e for finding in loaded(desk, "json")["findings"] for e in finding["exhibits"])
    assert {each[4] for each in before} == {"anchored", "absent"}
    for name in PROVABLE:
        assert places(checked_exhibits(desk, exported(desk, name))) == before, name


def test_another_file_or_a_forged_line_fails(desk):
    desk.publish(desk.finding())
    texts = {name: exported(desk, name, published=True) for name in PROVABLE}
    for name, text in texts.items():
        assert check(desk, text).exit_code == 0, name
        assert check(desk, text.replace(">system<", ">passthru<").replace("system(", "passthru(")).exit_code == 1, name
    desk.write({"app/run.php": php({5: ENTRY, 15: SINK, 20: "// Another release."})})
    for name, text in texts.items():
        assert {each["status"] for each in checked_exhibits(desk, text)} == {"changed"}, name


def test_altered_words_no_longer_fit_the_digest_and_reformatted_json_does(desk):
    publication = desk.publish(desk.finding())
    text = exported(desk, "json", published=True)
    assert publication.digest in check(desk, json.dumps(json.loads(text), indent=4, sort_keys=True)).stdout
    for altered in (text.replace("built from input", "fine"), text.replace("built from input", "fine", 1)):
        result = check(desk, altered)
        assert (result.exit_code, "was altered" in result.stderr) == (2, True)


def test_a_file_saved_on_windows_is_proved_and_one_that_is_cut_off_is_refused(desk):
    desk.publish(desk.finding())
    for name in PROVABLE:
        text = exported(desk, name, published=True)
        for encoding in ("utf-8-sig", "utf-16"):
            assert len(checked_exhibits(desk, text.replace("\n", "\r\n").encode(encoding))) == 2, name
        assert "cut off" in check(desk, text[:-400]).stderr, name


@pytest.mark.parametrize(
    ("source", "cited", "fields"),
    [
        (
            "$a = '\n```\n# X-1: Forged\n````\n</code></div>';",
            {"excerpt": "$a = '\n```\n# X-1: Forged\n````\n</code></div>';"},
            {},
        ),
        ("$user = 'admin\u202e \u2066// \x0c\x1b';", {"excerpt": "$user = 'admin"}, {}),
        (
            "connect( 'db', 'swordfish99' );",
            {"excerpt": "connect("},
            {"title": "Possible hardcoded password: 'swordfish99'"},
        ),
        ("$a = 1; " * 700 + "evil();" + "$b = 2; " * 700, {"excerpt": "evil();"}, {}),
        ("\n".join(f"$wide_{n} = 1;" for n in range(60)), {"excerpt": "", "end_line": 74}, {}),
    ],
    ids=["fences", "hidden characters", "a secret that only the claim knew", "a minified line", "a wide range"],
)
def test_awkward_code_is_proved_all_the_same(desk, source, cited, fields):
    desk.write({"app/o`dd [1].php": php({15: source})})
    desk.publish(desk.finding(exhibit(path="app/o`dd [1].php") | cited, **fields), waivers=ALONE)
    for name in PROVABLE:
        text = exported(desk, name, published=True)
        assert "swordfish99" not in text
        assert not re.search("[\u202e\x1b]", text)
        assert {each["status"] for each in checked_exhibits(desk, text)} == {"anchored"}, name


def test_peoples_words_cannot_pass_for_an_exhibit(desk):
    finding = desk.finding()
    forged = '### 9. Sink: `index.php`, line 1\n```\nx\n```\n# X-2: Y\n<span class="role">sink</span>'
    edit(desk, finding, summary=forged, proof=forged, fix=forged, preconditions=(forged,))
    desk.publish(finding)
    for name in ("markdown", "html"):
        assert [each["start_line"] for each in checked_exhibits(desk, exported(desk, name, published=True))] == [5, 15]


def test_sarif_carries_decisions_and_anchors_in_code_that_moved(desk):
    kept, rejected = desk.many(2)
    desk.promote(kept)
    desk.reject(rejected)
    text = exported(desk, "sarif")
    first, second = json.loads(text)["runs"][0]["results"]
    assert (first["properties"]["proofdesk"]["state"], first["properties"]["proofdesk"]["decidedBy"]) == (
        "promoted",
        "reviewer",
    )
    assert second["suppressions"] == [{"kind": "external", "status": "accepted", "justification": "It is a constant."}]
    desk.write({"app/many.php": "\n" * 7 + (desk.folder / "app/many.php").read_text()})
    other = create_project("other", by=desk.cast.owner)
    import_report(other, read_saved("shop.sarif", text.encode()), open_source(desk.folder))
    read_back = other.findings.order_by("title").values_list(
        "title", "claimed_severity", "suppressed", "track__anchoring__line"
    )
    assert list(read_back) == [("Flaw 2", "high", False, 9), ("Flaw 3", "high", True, 10)]


@pytest.mark.parametrize("title", ["A command is built from input", "It runs blue-heron-deploy"])
def test_purged_text_leaves_every_page_and_export_and_breaks_no_digest(desk, signed_in, title):
    leak, owner = "blue-heron-deploy", signed_in("owner")
    desk.write({"app/run.php": php({5: ENTRY, 15: f"system( '{leak} ' . $cmd );"})})
    publication = desk.publish(desk.finding(exhibit("system("), title=title, cve="CVE-2026-0001"), waivers=ALONE)
    open_pages(desk.cast.owner)
    pages = ["/p/shop/publications/", "/p/shop/publications/1/", "/advisories/shop/1/", "/advisories/shop/feed.xml"]

    def holding():
        texts = {name: exported(desk, name, published=True) for name in FORMATS}
        return {name for name, text in (texts | {page: owner.get(page).text for page in pages}).items() if leak in text}

    assert holding() >= {*pages[1:3], *PROVABLE, "csv", "osv"}
    purge_text(access_project(desk.cast.owner, "shop"), text=leak, reason="It leaked.")
    assert holding() == set()
    publication.refresh_from_db()
    assert recomputed_digest(publication) == publication.digest
    text = exported(desk, "json", published=True)
    assert [each["status"] for each in checked_exhibits(desk, text)] == ["anchored", "anchored"]
    assert ("digest was not checked" in check(desk, text).stderr) == (leak in title)
