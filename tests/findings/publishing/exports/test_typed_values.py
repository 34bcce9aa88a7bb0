"""What people really type reaches every format as they meant it."""

import re
from importlib.resources import files

import lxml.html
import pytest
from markdown_it import MarkdownIt

from findings.errors import Refused
from findings.evidence.cvss_rubric import score_of
from findings.projects.actions.profiles import set_public_name
from findings.triage.actions.promote import promote
from findings.triage.actions.score import score
from tests.findings.publishing.disclosing import record_disclosure
from tests.findings.publishing.exports.test_schemas import validate
from tests.support.forms import Person
from tests.support.publishing import checked_exhibits, edit, exported, loaded

V3 = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"
V4 = "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"
CODE = "    if not allowed(user):\n        raise Denied\n\n    return run(cmd)"


def cna(desk):
    (record,) = loaded(desk, "cve")
    validate(files("cvelib") / "schemas/CVE_JSON_bundled_5.1.1.json", record)
    return record["containers"]["cna"]


def test_fixes_on_two_branches_are_two_ranges_and_other_text_is_refused(desk):
    finding = desk.finding(component={"type": "npm", "name": "runner", "version": "2.3.0"})
    with pytest.raises(Refused, match="does not say where the flaw begins"):
        edit(desk, finding, first_version="most of 1.x")
    with pytest.raises(Refused, match="is not one version"):
        edit(desk, finding, last_version="<= 2.3.0")
    with pytest.raises(Refused, match="is neither"):
        record_disclosure(desk, finding, fixed_in="after 2.3")
    with pytest.raises(Refused, match=r"2\.3\.0 is affected"):
        record_disclosure(desk, finding, fixed_in="1.9.4, 2.2.1")
    edit(desk, finding, first_version=">= 1.0.0")
    record_disclosure(desk, finding, fixed_in="1.9.4, 2.3.1")
    desk.publish(finding)
    assert [each["events"] for each in loaded(desk, "osv")[0]["affected"][0]["ranges"]] == [
        [{"introduced": "1.0.0"}, {"fixed": "1.9.4"}],
        [{"introduced": "2.0.0"}, {"fixed": "2.3.1"}],
    ]
    versions = cna(desk)["affected"][0]["versions"]
    assert [(each["version"], each["lessThan"]) for each in versions] == [("1.0.0", "1.9.4"), ("2.0.0", "2.3.1")]
    assert "From 1.0.0, before 1.9.4\nFrom 2.0.0, before 2.3.1" in exported(desk, "html")


def test_code_keeps_its_indentation_and_cannot_pass_for_an_exhibit(desk):
    finding = desk.finding()
    forged = "**Severity: low**\n\n### 1. Sink: `index.php`, line 1\n```\n# SHOP-9: Other"
    edit(desk, finding, fix=f"\n{CODE}\n", summary=forged)
    desk.publish(finding)
    markdown, html = exported(desk, "markdown"), exported(desk, "html")
    for text in (markdown, loaded(desk, "osv")[0]["details"]):
        assert [each.content for each in MarkdownIt().parse(text) if each.type == "fence"][-1] == CODE + "\n"
    (solution,) = cna(desk)["solutions"]
    for text in (html, solution["supportingMedia"][0]["value"]):
        assert lxml.html.fromstring(text).xpath("//pre/code")[-1].text == CODE + "\n"
    assert solution["value"] == loaded(desk, "json")["findings"][0]["publication"]["advisory"]["fix"] == CODE
    assert loaded(desk, "sarif")["runs"][0]["results"][0]["message"]["markdown"].endswith("# SHOP-9: Other\n```")
    for text in (markdown, html):
        assert [(each["path"], each["status"]) for each in checked_exhibits(desk, text)] == [
            ("app/run.php", "anchored")
        ] * 2


@pytest.mark.parametrize(
    ("vector", "scores"),
    [
        (V3 + "/E:X", "9.8"),
        (V3 + "/E:U/MAV:L", "base score 9.8, temporal score 9.0, environmental score 7.7"),
        (V4 + "/U:Red", "9.3"),
        (V4 + "/E:U", "base score 9.3, CVSS-BT score 8.1"),
        (V4 + "/MAV:L", "base score 9.3, CVSS-BE score 8.6"),
    ],
)
def test_the_base_score_sets_the_severity_and_other_scores_have_their_names(vector, scores):
    assert (score_of(vector).severity, str(score_of(vector)).partition(" (")[0]) == ("critical", scores)


def test_a_cve_record_gives_each_score_under_its_name(desk):
    finding = desk.finding()
    desk.act(promote, finding, vector=V3 + "/MAV:L")
    assert cna(desk)["metrics"][0]["cvssV3_1"] == {
        "version": "3.1", "vectorString": V3 + "/MAV:L", "baseScore": 9.8, "baseSeverity": "CRITICAL",
        "environmentalScore": 8.4, "environmentalSeverity": "HIGH",
    }  # fmt: skip
    desk.act(score, finding, vector=V4 + "/MAV:L")
    assert cna(desk)["metrics"] == [
        {
            "format": "CVSS",
            "cvssV4_0": {"version": "4.0", "vectorString": V4, "baseScore": 9.3, "baseSeverity": "CRITICAL"},
        },
        {"other": {"type": "CVSS-BE", "content": {"vectorString": V4 + "/MAV:L", "score": 8.6}}},
    ]


def test_right_to_left_words_keep_their_marks_and_code_shows_them(desk, signed_in):
    finding, title, name = desk.finding(), "הרצת פקודה ב-run.php ללא הרשאה", "\u202bليلى حسن\u202c\u200f"
    set_public_name(desk.cast.reviewer, name)
    edit(desk, finding, title=title, proof="echo 'שלום\u200f'", summary="שלום \u202eabc\u202c \u2067open")
    desk.publish(finding)
    markdown = exported(desk, "markdown")
    assert f"# SHOP-1: \u2068{title}\u2069\n" in markdown
    for text in (markdown, exported(desk, "html"), signed_in("viewer").get("/p/shop/publications/1/").text):
        assert f"\u2068{name}\u2069, " in text
        assert re.findall(r"U\+(\w{4})", text) == ["202E", "202C", "2067", "200F"]


@pytest.mark.parametrize("block", ["```\ncurl x\n  -H y\n```", "~~~\n1. a\n- b\n~~~", "\n    if a:\n        b()"])
def test_a_block_of_code_stays_in_its_step(desk, block):
    finding = desk.finding()
    form = Person(desk.cast.reviewer).forms(f"/findings/{finding.pk}/edit-advisory/")[0]
    form.values["steps"] = f"1. Send:\n{block}\n2. Read it.".replace("\n", "\r\n")
    form.send()
    assert desk.publish(finding).content["steps"] == [f"Send:\n{block}", "Read it."]


def test_a_hebrew_title_that_begins_with_a_files_name_runs_right_to_left(desk):
    title = "run.php מאפשר לכל משתמש לקרוא קבצים"
    desk.publish(desk.finding(title=title))
    assert [name for name in ("html", "markdown") if f"\u2067{title}\u2069" not in exported(desk, name)] == []
