import re

from findings.triage.actions.downgrade import downgrade
from tests.support.markup import unwrapped
from tests.support.queues import file, muting, note
from verifier.vocabulary import Severity

ASKED = {"action": "reject", "gate": "scope", "reason": "Tests.", "all_matching": "1", "query": "rule=R1"}


def hidden_fields(page, marker):
    form = next(each for each in re.findall("<form.*?</form>", unwrapped(page)) if marker in each)
    return dict(re.findall(r'name="(\w+)" value="([^"]*)"', form))


def rejected(desk):
    return desk.project.findings.filter(state="rejected").count()


def test_all_that_match_are_counted_then_decided_once_and_undone_as_one(desk, signed_in):
    desk.many(52)
    file(desk, note("Other rule", rule="R2"), note("Muted", "m.py"))
    muting(desk, path="m.py")
    client = signed_in("reviewer")
    assert 'id="matching">52<' in client.get("/p/shop/?rule=R1").text
    asked = client.post("/p/shop/bulk/", ASKED)
    assert ("Reject 52 findings?" in asked.text, rejected(desk)) == (True, 0)
    confirmed = hidden_fields(asked, "all_matching") | {"reason": "Tests."}
    assert [client.post("/p/shop/bulk/", confirmed).status_code for _ in range(2)] == [302, 302]
    assert rejected(desk) == 52
    client.post("/p/shop/bulk/", hidden_fields(client.get("/p/shop/"), "data-undo"))
    assert rejected(desk) == 0


def test_nothing_is_decided_if_what_matches_changed_after_it_was_counted(desk, signed_in):
    first, _ = desk.many(2)
    client = signed_in("reviewer")
    page = client.post("/p/shop/bulk/", ASKED)
    for change in (
        lambda: file(desk, note("Newcomer")),
        lambda: desk.act(downgrade, first, "colleague", severity=Severity.LOW, reason="Unlikely."),
    ):
        change()
        page = client.post("/p/shop/bulk/", hidden_fields(page, "all_matching") | {"reason": "My words"})
        assert (page.status_code, rejected(desk)) == (409, 0)
        assert all(words in page.text for words in ("Reject 3 findings?", "changed while", "My words"))


def test_a_person_who_decides_nowhere_selects_nothing(desk, signed_in):
    desk.many(2)
    assert "No finding that you can decide" in signed_in("tester").post("/queue/bulk/", ASKED).text
