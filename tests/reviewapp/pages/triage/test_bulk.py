import re
from collections import Counter

import pytest

from findings.jobs.runner import run_job
from findings.models import Event, Finding, Job
from findings.projects.actions.members import grant_role
from findings.projects.actions.profiles import allow_projects
from findings.projects.actions.projects import create_project
from findings.triage.actions import bulk as in_bulk
from findings.triage.jobs import decide_many
from findings.vocabulary import MemberRole
from reviewapp.pages.triage.views import bulk
from tests.support.markup import unwrapped
from tests.support.queues import file, hosts, listed, note, ticks

REJECT = {"action": "reject", "gate": "scope", "reason": "Test code."}


def states():
    return dict(Counter(Finding.objects.values_list("state", flat=True)))


def apply(client, fields, picked=None, queue="/p/shop/"):
    return client.post(f"{queue}bulk/", {"finding": picked or ticks(client.get(queue))} | fields, follow=True)


def press_undo(client, page):
    address, form = re.search(r'action="([^"]*)">((?:(?!<form).)*)<button data-undo', unwrapped(page)).groups()
    return client.post(address, dict(re.findall(r'name="(\w+)" value="([^"]*)"', form)), follow=True)


@pytest.mark.parametrize(
    ("fields", "column", "value"),
    [
        (REJECT, "failed_gate", "scope"),
        ({"action": "promote"}, "state", "promoted"),
        ({"action": "downgrade", "severity": "low", "reason": "Unlikely."}, "decided_severity", "low"),
        ({"action": "assign", "assignee": "tester"}, "assignee__username", "tester"),
    ],
)
def test_a_bulk_action_reaches_what_was_ticked_and_returns_to_the_same_filter(desk, signed_in, fields, column, value):
    first, second, _ = desk.many(3)
    page = apply(signed_in("reviewer"), fields | {"query": "rule=R1"}, [f"{first.pk}:1", f"{second.pk}:1"])
    assert list(Finding.objects.filter(**{column: value}).order_by("id")) == [first, second]
    assert page.redirect_chain == [("/p/shop/?rule=R1", 302)]
    assert "done for 2 findings" in page.text


def test_a_bulk_promotion_is_marked_as_one_and_publishes_nothing(desk, signed_in):
    desk.project.works_alone = True
    desk.project.save()
    desk.finding()
    apply(signed_in("owner"), {"action": "promote", "publish": "1"})
    assert (states(), Event.objects.get(action="promote").data["bulk"]) == ({"promoted": 1}, True)


def test_each_refusal_is_reported_and_the_rest_is_done_and_can_be_undone(desk, signed_in):
    fine, stale, rejected = desk.many(3)
    desk.promote(stale, "colleague")
    desk.reject(rejected, "colleague")
    allow_projects(desk.cast.outsider, allowed=True)
    desk.project = create_project("secret", by=desk.cast.outsider)
    foreign = file(desk, note("A secret"))["A secret"]
    client = signed_in("reviewer")
    page = apply(client, REJECT, [f"{fine.pk}:1", f"{stale.pk}:1", f"{rejected.pk}:2", f"{foreign.pk}:1"])
    for words in ("1 done, 3 skipped", "changed while you", "does not apply", "There is nothing here", "Test code."):
        assert words in page.text
    assert "A secret" not in page.text
    assert states() == {"rejected": 2, "promoted": 1, "open": 1}
    press_undo(client, page)
    assert states() == {"rejected": 1, "promoted": 1, "open": 2}


@pytest.mark.parametrize("queue", ["/p/shop/", "/queue/"])
def test_a_bulk_undo_spares_what_somebody_has_decided_since(desk, signed_in, queue):
    first, *_ = desk.many(3)
    client = signed_in("reviewer")
    page = apply(client, {"action": "promote"}, queue=queue)
    desk.reject(first, "colleague")
    assert "2 done, 1 skipped" in press_undo(client, page).text
    assert states() == {"rejected": 1, "open": 2}


def test_an_earlier_pages_undo_does_not_take_back_a_later_bulk_action(desk, signed_in):
    first, second = desk.many(2)
    client = signed_in("reviewer")
    earlier = apply(client, REJECT, [f"{first.pk}:1"])
    apply(client, REJECT, [f"{second.pk}:1"])
    assert press_undo(client, earlier).status_code == 400
    assert states() == {"rejected": 2}


def test_bad_input_decides_nothing_and_keeps_the_reason(desk, signed_in):
    desk.finding()
    client = signed_in("reviewer")
    for fields, cause in (({"gate": "x"}, "Choose one of"), ({"finding": []}, "Select at least one")):
        page = apply(client, REJECT | fields)
        assert (page.status_code, cause in page.text, "Test code." in page.text) == (400, True, True)
    assert "needs a reason" in apply(client, REJECT | {"reason": ""}).text
    assert apply(client, {"action": "publish"}).status_code == 400
    assert "At most 1,000" in apply(client, REJECT, ["1:1"] * 1001).text
    assert "1 skipped" in apply(client, REJECT, ["cve-x"]).text
    assert states() == {"open": 1}


def test_a_bulk_action_needs_the_role_in_each_findings_project(desk, signed_in):
    picked = [f"{desk.finding().pk}:1"]
    assert [apply(signed_in(name), REJECT, picked).status_code for name in ("outsider", "tester")] == [404, 403]
    desk.project = create_project("blog", by=desk.cast.owner)
    grant_role(desk.project, desk.cast.tester, MemberRole.REVIEWER, by=None)
    picked.append(f"{file(desk, note('B'))['B'].pk}:1")
    assert "1 done, 1 skipped" in apply(signed_in("tester"), REJECT, picked, "/queue/").text
    assert desk.project.findings.get().state == "rejected"


def test_a_cves_row_decides_every_member(desk, signed_in):
    file(desk, *hosts(4), *hosts(2, "CVE-2099-0002"))
    client = signed_in("reviewer")
    page = apply(client, REJECT, ticks(client.get("/p/shop/"))[:1])
    assert (listed(page), states()) == (["CVE-2099-0002 on h0"], {"rejected": 4, "open": 2})


@pytest.mark.parametrize("change", ["comes", "goes", "is scored"])
def test_a_group_that_changed_since_it_was_seen_is_not_decided(desk, signed_in, change):
    last = file(desk, *hosts(3))["CVE-2099-0001 on h2"]
    client = signed_in("reviewer")
    seen = ticks(client.get("/p/shop/"))
    if change == "comes":
        file(desk, *hosts(4))
    elif change == "goes":
        desk.promote(last)
    else:
        Finding.objects.filter(pk=last.pk).update(version=2)
    assert "none of it was decided" in apply(client, REJECT, seen).text
    assert "rejected" not in states()


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(bulk, "MAX_WITHOUT_JOB", 2)
    monkeypatch.setattr(in_bulk, "BULK_LIMIT", 4)
    monkeypatch.setattr(decide_many, "_STEP", 2)


def test_a_group_past_every_limit_is_decided_and_undone_by_a_worker(desk, signed_in, low_limits):
    found = file(desk, *hosts(5))
    client = signed_in("reviewer")
    waiting = apply(client, REJECT)
    assert "Waiting for a worker" in waiting.text
    desk.promote(found["CVE-2099-0001 on h3"], "colleague")
    run_job(Job.objects.get().pk)
    address = waiting.redirect_chain[-1][0]
    outcome = client.get(address)
    assert "4 done, 1 skipped" in outcome.text
    assert set(Event.objects.filter(action="reject").values_list("by__username", flat=True)) == {"reviewer"}
    assert signed_in("colleague").get(address).status_code == 404
    press_undo(client, outcome)
    run_job(Job.objects.latest("id").pk)
    assert states() == {"open": 4, "promoted": 1}


@pytest.mark.parametrize("fields", [REJECT, {"action": "assign", "assignee": "tester"}])
def test_a_job_that_starts_again_does_nothing_twice(desk, signed_in, low_limits, fields):
    file(desk, *hosts(5))
    apply(signed_in("reviewer"), fields)

    def crash(step, done, total):
        if done:
            raise ConnectionError

    with pytest.raises(ConnectionError):
        decide_many.run(Job.objects.get(), crash)
    run_job(Job.objects.get().pk)
    result = Job.objects.get().result
    assert (len(result["done"]), result["refused"], Event.objects.count()) == (5, [], 5)


@pytest.mark.parametrize(("ticked", "theirs"), [({}, "promoted"), ({"overturn": "1"}, "rejected")])
def test_a_bulk_rejection_skips_a_colleagues_promotion_until_that_is_confirmed(desk, signed_in, ticked, theirs):
    own, colleagues = desk.many(2)
    desk.promote(own)
    desk.promote(colleagues, "colleague")
    fields = {"action": "reject", "gate": "proof", "reason": "No.", "finding": [f"{own.pk}:2", f"{colleagues.pk}:2"]}
    page = signed_in("reviewer").post("/p/shop/bulk/", fields | ticked, follow=True).text
    assert list(desk.project.findings.order_by("id").values_list("state", flat=True)) == ["rejected", theirs]
    assert ("colleague promoted it" in page) is (theirs == "promoted")
