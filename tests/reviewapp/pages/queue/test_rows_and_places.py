import re
from datetime import timedelta
from html import unescape

from django.utils import timezone

from findings.merging.actions.split import split
from findings.models import Finding
from tests.support.desk import claim, exhibit
from tests.support.markup import unwrapped
from tests.support.queues import file, note


def follow(client, page, words):
    return client.get(unescape(re.search(rf'href="([^"]*)"[^>]*> ?{words}', unwrapped(page))[1]), follow=True)


def shown(page):
    return re.search(r'class="title">\W*([\w ]+)', page.text)[1]


def test_a_row_shows_its_number_age_and_the_sources_line_but_never_an_invented_one(desk, signed_in):
    desk.scan(claim(), claim(exhibit("invented();"), id="D2"))
    Finding.objects.update(created_at=timezone.now() - timedelta(days=3, hours=2))
    page = signed_in("viewer").get("/p/shop/").text
    assert f"#{desk.project.findings.earliest('id').pk} · 3 d" in page
    assert re.findall("<code>(.*?)</code>", page) == ["system( $cmd );"]


def test_a_twin_of_a_decided_finding_says_so_until_it_is_kept_apart(desk, signed_in):
    first = file(desk, note("A", "a.py"), note("Undecided", "b.py"))["A"]
    desk.reject(first)
    twin = file(desk, note("B", "a.py"), note("C", "a.py", 9), note("D", "b.py"), tool="other")["B"]
    client = signed_in("reviewer")
    assert re.findall("same lines as ([^<]*)", client.get("/p/shop/").text) == [f"#{first.pk}, rejected"]
    assert "These lines are decided already" in client.get(f"/findings/{twin.pk}/").text
    desk.act(split, twin, other=first.pk)
    assert "same lines as" not in client.get("/p/shop/").text
    assert "decided already" not in client.get(f"/findings/{twin.pk}/").text


def test_rare_filters_are_folded_unless_they_are_set(desk, signed_in):
    desk.finding()

    def in_view(query):
        bar = signed_in("viewer").get(f"/p/shop/?{query}").text.split('class="filters"')[1].split("More filters")[0]
        return re.findall(r'\sname="(\w+)"', bar)

    assert in_view("") == ["q", "severity", "tool", "rule", "group"]
    assert {"path", "hidden"} < set(in_view("path=app&hidden=1"))


def test_the_navigation_is_grouped_and_names_the_current_page(desk, signed_in):
    page = unwrapped(signed_in("viewer").get("/p/shop/runs/"))
    assert re.search(r'aria-current="true"> ?Scans: Runs', page)
    assert ("/p/shop/approvals/" in page, "/p/shop/settings/" in page) == (True, False)


def test_next_and_previous_follow_the_filter_also_after_a_decision_moved_the_finding(desk, signed_in):
    found = file(desk, note("One", "a.py"), note("Other", "b.py"), note("Two", "a.py", 2), note("Three", "a.py", 3))
    client = signed_in("reviewer")
    page = follow(client, client.get("/p/shop/?file=a.py"), "<b>One")
    page = follow(client, page, "Next")
    assert shown(page) == "Two"
    assert shown(follow(client, page, "Previous")) == "One"
    place = unescape(re.search(r'name="place" value="([^"]*)"', page.text)[1])
    fields = {"version": 1, "severity": "low", "reason": "Unlikely.", "place": place}
    page = client.post(f"/findings/{found['Two'].pk}/downgrade/", fields, follow=True)
    page = follow(client, page, "Next")
    assert shown(page) == "Three"
    end = follow(client, follow(client, page, "Next"), "Next")
    assert (end.redirect_chain[-1][0], "That was the last" in end.text) == ("/p/shop/?file=a.py", True)


def test_a_mute_says_how_much_it_hides_or_that_it_hides_nothing(desk, signed_in):
    desk.finding()
    client, fields = signed_in("reviewer"), {"expires_at": "2999-01-01", "reason": "Noise."}
    page = client.post("/p/shop/mutes/", fields | {"rule": "r1"}, follow=True).text
    assert page.count("hides no open finding") == 2
    assert "It hides 1 open" in client.post("/p/shop/mutes/", fields | {"rule": "R1"}, follow=True).text


def test_a_saved_filter_is_replaced_only_on_request(desk, signed_in):
    client, saved = signed_in("viewer"), desk.cast.viewer.saved_filters
    client.post("/p/shop/filters/", {"name": "Mine", "query": "rule=A"})
    refused = client.post("/p/shop/filters/", {"name": "Mine", "query": "rule=B"})
    assert (refused.status_code, "another filter named" in refused.text, saved.get().query) == (409, True, "rule=A")
    client.post("/p/shop/filters/", {"replace": "Mine", "query": "rule=B"})
    assert saved.get().query == "rule=B"
