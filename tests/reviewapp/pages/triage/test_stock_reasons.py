import re

from findings.triage.actions.undo import undo


def ready(client, finding):
    return re.findall(r'name="ready"\s+value="([^"]*)"', client.get(f"/findings/{finding.pk}/").text)


def test_one_button_rejects_with_its_words_and_keeps_what_was_typed(desk, signed_in):
    finding, client = desk.finding(), signed_in("reviewer")
    fields = {
        "version": 1,
        "ready": ready(client, finding)[0],
        "gate": "proof",
        "suggested": "proof",
        "reason": "Under t/.",
    }
    client.post(f"/findings/{finding.pk}/reject/", fields)
    event = finding.events.get()
    assert (event.new_fields.failed_gate, event.reason) == ("scope", "Test or example code.\n\nUnder t/.")


def test_same_as_last_is_the_persons_own_rejection_that_stands(desk, signed_in):
    first, second = desk.many(2)
    desk.reject(first)
    assert ready(signed_in("reviewer"), second)[0] == "proof:It is a constant."
    assert len(ready(signed_in("colleague"), second)) == 4
    desk.act(undo, first)
    assert len(ready(signed_in("reviewer"), second)) == 4


def test_an_owner_edits_them_and_a_stale_form_saves_nothing(desk, signed_in):
    finding, owner, address = desk.finding(), signed_in("owner"), "/p/shop/settings/reasons/"
    fields = {
        "shown": re.search('name="shown" value="(.*?)"', owner.get(address).text)[1],
        "reason_3": "Vendored: ours.",
    }
    assert "Choose this reason" in owner.post(address, fields).text
    assert owner.post(address, fields | {"gate_3": "scope"}).status_code == 302
    assert owner.post(address, fields | {"gate_3": "trust"}).status_code == 409
    assert ready(owner, finding) == ["scope:Vendored: ours."]
    assert desk.project.events.latest("id").summary == "changed the stock reasons"


def test_a_category_that_the_person_picked_holds_and_their_own_words_are_not_offered_again(desk, signed_in):
    (first, second), client = desk.many(2), signed_in("reviewer")
    fields = {"version": 1, "ready": ready(client, first)[0], "gate": "trust", "reason": "Under t/."}
    client.post(f"/findings/{first.pk}/reject/", fields)
    assert ready(client, second)[0] == "trust:Test or example code."
