import html
import re

import pytest

from findings.importing.options import ImportOptions
from findings.projects.actions.members import grant_role
from findings.projects.actions.projects import create_project
from findings.queue import filter_choices
from findings.vocabulary import MemberRole
from tests.support.markup import unwrapped
from tests.support.queues import file, hosts, listed, muting, note, ticks


def link(response, words):
    return html.unescape(re.search(rf'<a [^>]*?href="([^"]*)"[^>]*>\s*{words}', unwrapped(response))[1])


def tabs(response):
    return dict(re.findall(r'data-count="(\w+)">(.*?)<', response.text))


def test_each_tab_lists_and_counts_its_state_under_the_same_filter(desk, signed_in):
    found = file(desk, note("A", "a.py"), note("B", "b.py"), note("C", "c.py", rule="other"))
    desk.reject(found["B"])
    client = signed_in("viewer")
    page = client.get("/p/shop/?rule=R1")
    assert (listed(page), tabs(page)) == (["A"], {"open": "1", "promoted": "0", "rejected": "1", "published": "0"})
    assert listed(client.get("/p/shop/" + link(page, "Rejected"))) == ["B"]
    assert listed(client.get("/p/shop/" + link(page, "All<"))) == ["A", "B"]


def test_only_members_see_the_queue_and_only_reviewers_can_tick(desk, signed_in):
    finding = desk.finding()
    assert signed_in("outsider").get("/p/shop/").status_code == 404
    assert ticks(signed_in("tester").get("/p/shop/")) == []
    assert ticks(signed_in("reviewer").get("/p/shop/")) == [f"{finding.pk}:1"]


def test_an_empty_queue_says_why_and_what_to_do(desk, signed_in):
    client = signed_in("reviewer")
    assert "No findings yet" in client.get("/p/shop/").text
    desk.finding()
    assert "Look in every state" in client.get("/p/shop/?q=nothing").text
    muting(desk, rule="R1")
    page = client.get("/p/shop/")
    assert "1 mute is in force" in page.text
    assert len(listed(client.get("/p/shop/" + link(page, "Include what is gone")))) == 1


def test_an_unknown_without_a_finding_has_its_place_in_the_queue(desk, signed_in):
    unknowns = [{"type": "needs_context", "assertion": "Who calls it?", "path": "app/run.php"}]
    for claims in ([], [note("A")]):
        desk.scan(*claims, unknowns=unknowns)
        assert link(signed_in("viewer").get("/p/shop/"), "1 open unknown<") == "/p/shop/unknowns/"


def test_the_next_page_comes_by_a_link_or_as_rows_alone(desk, signed_in):
    desk.many(51)
    client = signed_in("viewer")
    first = client.get("/p/shop/?severity=high")
    assert len(listed(first)) == 50
    more = "/p/shop/" + link(first, "More findings")
    assert "severity=high" in more
    rows = client.get(more, headers={"HX-Request": "true", "HX-Target": "more"})
    assert listed(client.get(more)) == listed(rows) == ["Flaw 52"]
    assert "<html" not in rows.text
    assert "More findings" not in rows.text


def test_a_group_leads_to_exactly_its_findings(desk, signed_in):
    file(desk, note("A", "a.py"), note("B", "a.pyi"), note("C", rule=""))
    client = signed_in("reviewer")
    by_file, by_rule = client.get("/p/shop/?group=file"), client.get("/p/shop/?group=rule")
    assert listed(client.get("/p/shop/" + link(by_file, r"<code>a\.py<"))) == ["A"]
    assert listed(client.get("/p/shop/" + link(by_file, r"<code>\(none"))) == ["C"]
    assert listed(client.get("/p/shop/" + link(by_rule, r"<code>\(none"))) == ["C"]
    assert 'name="rule" value="R1"' in client.get("/p/shop/" + link(by_rule, "Mute<")).text


def test_a_value_that_makes_no_sense_breaks_nothing(desk, signed_in):
    desk.finding()
    client = signed_in("viewer")
    for query in ("state=x&severity=x&presence=x&group=x&run=x&mute=-1", "after=x", "after=0-x", "hidden=0", "q=+"):
        assert len(listed(client.get(f"/p/shop/?{query}"))) == 1
    huge = "9" * 17
    for query in (f"after={huge}-{huge}", f"run={huge}", f"q=%23{huge}9", "q=%ff'\\&state=all", "rule=%25s&state=all"):
        assert listed(client.get(f"/p/shop/?{query}")) == []


def test_a_reports_text_stays_text(desk, signed_in):
    tag = "<i>x</i>"
    file(desk, note(tag, f"{tag}.py", rule=tag, component={"name": tag}), tool=tag)
    file(desk, note(tag + "2", "b.py"), options=ImportOptions(branch=tag))
    for query in ("", "group=rule", "group=file", "hidden=1", f"q={tag}&file={tag}"):
        page = signed_in("reviewer").get(f"/p/shop/?{query}").text
        assert tag not in page
        assert html.escape(tag) in page


def test_a_filter_with_too_many_values_to_list_is_typed(desk, signed_in, monkeypatch):
    monkeypatch.setattr(filter_choices, "MAX_CHOICES", 2)
    file(desk, *(note(name, rule=name, component={"name": name.replace("C", "B")}) for name in "ABC"))
    page = signed_in("viewer").get("/p/shop/").text
    assert '<input name="rule"' in page
    assert '<select name="component"' in page


def test_one_queue_spans_a_persons_projects_and_no_others(desk, signed_in):
    file(desk, note("In shop"))
    desk.project = create_project("blog", by=desk.cast.owner, name="The blog")
    grant_role(desk.project, desk.cast.reviewer, MemberRole.VIEWER, by=None)
    file(desk, note("In blog", severity="critical"))
    desk.project = create_project("secret", by=desk.cast.owner)
    file(desk, note("In secret"), tool="secret-tool")
    client = signed_in("reviewer")
    page = client.get("/queue/")
    assert (listed(page), tabs(page)["open"], len(ticks(page))) == (["In blog", "In shop"], "2", 1)
    assert "The blog" in page.text
    assert "secret" not in page.text
    assert listed(client.get(f"/queue/?run={desk.project.runs.get().pk}")) == []
    assert 'href="/queue/"' in client.get("/").text
    assert signed_in("outsider").get("/queue/").url == "/"


@pytest.mark.parametrize("address", ["/p/shop/", "/queue/"])
def test_a_full_page_takes_at_most_12_queries_and_80_kb(desk, signed_in, django_assert_max_num_queries, address):
    long = [note(f"{n} " + "word " * 60, f"{'folder/' * 10}{n}.py", rule=f"some.long.rule.{n}") for n in range(99)]
    file(desk, *hosts(3), *long)
    muting(desk, rule="X")
    client = signed_in("owner")
    for query in ("", "state=all", "q=cve", "q=word", "path=folder", "group=rule", "group=file", "hidden=1"):
        with django_assert_max_num_queries(12):
            page = client.get(f"{address}?{query}")
        assert page.status_code == 200
        assert len(page.content) <= 80_000
