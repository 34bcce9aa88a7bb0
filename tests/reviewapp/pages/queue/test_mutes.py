from findings.models.mutes import Mute
from tests.support.markup import unwrapped
from tests.support.queues import listed, muting

FORM = {"rule": "R1", "path": "app", "expires_at": "2999-03-01", "reason": "Known <noise>."}


def test_a_mute_is_listed_shown_on_its_finding_and_lifted(desk, signed_in):
    finding, client = desk.finding(), signed_in("reviewer")
    page = unwrapped(client.post("/p/shop/mutes/", FORM, follow=True))
    for words in ("Rule R1 in app", "hides 1 open", "Known &lt;noise&gt;.", "Expires on 1 Mar 2999"):
        assert words in page
    assert listed(client.get("/p/shop/")) == []
    assert "until 1 Mar 2999</b> by reviewer: Known &lt;noise&gt;." in unwrapped(client.get(f"/findings/{finding.pk}/"))
    assert "Lifted by reviewer" in client.post(f"/p/shop/mutes/{Mute.objects.get().pk}/lift/", follow=True).text
    assert "Known &lt;noise" not in client.get(f"/findings/{finding.pk}/").text


def test_a_refused_mute_keeps_what_was_typed(desk, signed_in):
    for change, cause in (({"expires_at": "2001-01-01"}, "future"), ({"expires_at": "soon"}, "valid date")):
        page = signed_in("reviewer").post("/p/shop/mutes/", FORM | change)
        assert (page.status_code, cause in page.text, "Known &lt;noise&gt;." in page.text) == (400, True, True)


def test_members_read_mutes_and_reviewers_make_them(desk, signed_in, django_assert_max_num_queries):
    for rule in "ABCDEFGHIJKL":
        muting(desk, rule=rule)
    viewer = signed_in("viewer")
    with django_assert_max_num_queries(12):
        page = viewer.get("/p/shop/mutes/").text
    assert ("Rule L" in page, "Lift" in page) == (True, False)
    assert signed_in("tester").post("/p/shop/mutes/", FORM).status_code == 403
    assert signed_in("outsider").get("/p/shop/mutes/").status_code == 404
