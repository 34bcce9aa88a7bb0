import re

import pytest

from findings.screen_words import EVIDENCE
from findings.triage.actions.comment import comment
from reviewapp.pages.components.filters import reason
from tests.support.desk import claim
from verifier.vocabulary import Grade, Status


def words_on(response):
    return re.sub("<[^>]*>", " ", response.text)


def test_an_untriaged_finding_shows_no_empty_part_and_a_promoted_one_its_checklist(desk, signed_in):
    finding, client = desk.finding(), signed_in("owner")
    page = client.get(f"/findings/{finding.pk}/")
    assert "<h3>" not in page.text
    assert not re.search("verifier|Recommended|Decided|Coverage:", words_on(page))
    assert re.search(r"More about this citation((?!</details>).)*Purge a secret", page.text, re.S)
    desk.promote(finding)
    assert re.findall("<h3>(.*)</h3>", client.get(f"/findings/{finding.pk}/").text) == [
        "Timeline",
        "Publication checklist",
    ]


def test_comments_stand_above_the_gaps(desk, signed_in):
    desk.scan(claim(), gaps=[{"path": "big.php", "kind": "over_budget"}])
    finding = desk.project.findings.get()
    comment(finding.pk, by=desk.cast.tester, reason="It is behind the VPN.")
    page = signed_in("viewer").get(f"/findings/{finding.pk}/").text
    assert page.index("1 comment") < page.index("behind the VPN") < page.index("big.php")


def test_each_status_and_grade_has_plain_words():
    assert set(EVIDENCE) >= {*Status, *Grade}


def test_the_daily_pages_use_no_stored_jargon(desk, signed_in):
    findings, client = desk.load_demo(), signed_in("owner")
    desk.promote(findings["D3"])
    pages = ["/p/shop/", "/p/shop/runs/", f"/p/shop/runs/{desk.project.runs.get().pk}/", "/p/shop/scorecard/"]
    for path in [*pages, *(f"/findings/{each.pk}/" for each in findings.values())]:
        jargon = r"(?i)\b(exhibits?|gate|located|unreported|strike|struck|stand alone|hidden too|anchored)\b"
        assert re.findall(jargon, words_on(client.get(path))) == [], path


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("As #12, and (#3).", ["#12", "#3"]),
        ("See base.py:462, `app/__init__.py:3-9`.", ["base.py:462", "app/__init__.py:3-9"]),
        ("a#1 #1x &#39; example.com:8080 10.0.0.1:80 https://x.test/a.py:3 at 12:30", []),
        ("[see #12](https://x.test/)", ["see #12"]),
        ("<b>#4</b>", ["#4"]),
    ],
)
def test_a_reason_links_findings_and_lines(text, linked):
    html = reason(text, 5)
    assert (re.findall("<a [^>]*>(.*?)</a>", html), "<b>" in html) == (linked, False)


def test_the_links_of_a_reason_lead_to_the_finding_and_to_the_line(desk, signed_in):
    finding, client = desk.finding(), signed_in("reviewer")
    comment(finding.pk, by=desk.cast.tester, reason=f"As #{finding.pk}; see other.php:4.")
    quote = re.search("<blockquote>.*</blockquote>", client.get(f"/findings/{finding.pk}/").text, re.S)[0]
    to_finding, to_line = re.findall('href="(.*?)"', quote)
    assert to_finding == f"/findings/{finding.pk}/"
    page = client.get(to_line.replace("&amp;", "&"), follow=True).text
    assert ("app/other.php" in page, "step_4" in page) == (True, True)


def test_a_name_that_several_files_have_leads_to_the_cited_one_or_to_a_choice(desk, signed_in):
    desk.write({"lib/run.php": "<?php\n", "lib/other.php": "<?php\n"})
    address, client = f"/findings/{desk.finding().pk}/line/?line=4&path=", signed_in("reviewer")
    assert client.get(f"{address}run.php").url.endswith("path=app%2Frun.php&line=4#L4")
    choices = client.get(f"{address}other.php", follow=True).text
    assert set(re.findall(r"path=(\w+)(?:/|%2F)other.php", choices)) == {"app", "lib"}


def test_the_finding_can_be_assigned_to_testers_and_above(desk, signed_in):
    page = signed_in("reviewer").get(f"/findings/{desk.finding().pk}/").text
    assert re.findall("<option>(.*?)</option>", page) == ["approver", "colleague", "owner", "tester"]
