import pytest

from findings.models.mutes import SavedFilter
from findings.queue.actions import saved_filters
from tests.support.markup import unwrapped


@pytest.mark.parametrize("queue", ["/p/shop/", "/queue/"])
def test_a_saved_filter_is_offered_to_its_owner_alone_until_it_is_removed(desk, signed_in, queue):
    desk.finding()
    client, other = signed_in("viewer"), signed_in("owner")
    client.post(f"{queue}filters/", {"name": "Urgent", "query": "severity=low"})
    saved = client.post(
        f"{queue}filters/", {"replace": " Urgent ", "query": "severity=high&after=1-1&junk=1&group=rule"}
    )
    assert saved.url == f"{queue}?severity=high&group=rule"
    assert '<a href="?severity=high&amp;group=rule"> Urgent </a>' in unwrapped(client.get(queue))
    assert f'<a href="{queue}?severity=high&amp;group=rule">Urgent</a>' in client.get("/").text
    assert "Urgent" not in other.get(queue).text + other.get("/").text
    forget = {"forget": SavedFilter.objects.get().pk}
    assert other.post(f"{queue}filters/", forget).status_code == 404
    client.post(f"{queue}filters/", forget)
    assert not SavedFilter.objects.exists()


def test_a_filter_needs_a_member_a_name_and_room(desk, signed_in, monkeypatch):
    monkeypatch.setattr(saved_filters, "MAX_SAVED_FILTERS", 1)
    assert signed_in("outsider").post("/p/shop/filters/", {"name": "A"}).status_code == 404
    client = signed_in("viewer")
    names = [" ", "n" * 61, "n" * 60, "n" * 60, "second"]
    assert [client.post("/p/shop/filters/", {"name": name}).status_code for name in names] == [400, 400, 302, 302, 400]


def test_a_filter_of_a_project_that_one_has_left_is_not_shown(desk, signed_in):
    client = signed_in("viewer")
    client.post("/p/shop/filters/", {"name": "Urgent"}, follow=True)
    desk.project.memberships.filter(user=desk.cast.viewer).delete()
    assert "Urgent" not in client.get("/").text
