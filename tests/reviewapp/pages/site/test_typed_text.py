"""A refused form's text stays in view, whatever became of the form."""

from findings.unknowns.actions.answer_unknown import answer_unknown
from findings.unknowns.actions.ask import ask
from findings.unknowns.actions.change_type import retype_unknown
from tests.support.forms import Person
from tests.support.runtime import open_test
from verifier.vocabulary import UnknownType

TYPED = "Typed <b>here</b>."
SHOWN = "Typed &lt;b&gt;here&lt;/b&gt;."


def form_of(desk, who, page, action):
    return next(form for form in Person(getattr(desk.cast, who)).forms(page) if form.action == action)


def test_a_waiver_outlives_the_approval_that_it_was_typed_into(desk):
    finding, _ = open_test(desk)
    desk.promote(finding)
    form = form_of(desk, "approver", f"/findings/{finding.pk}/approve/", "approve")
    form.values |= {"waive_test_open": TYPED}
    desk.reject(finding)
    refused = form.send()
    assert (refused.status_code, refused.text.count(SHOWN)) == (409, 1)
    assert form.values["seen"] not in refused.text.partition("What you wrote")[2].partition("</details>")[0]


def test_probes_outlive_a_test_that_was_retyped(desk):
    _, test = open_test(desk)
    form = form_of(desk, "tester", f"/p/shop/tests/{test.pk}/probes/", "probes")
    form.values[next(name for name in form.values if "observable" in name)] = TYPED
    retype_unknown(test.pk, by=desk.cast.approver, seen=test.digest, kind=UnknownType.NEEDS_CONTEXT)
    refused = form.send()
    assert (refused.status_code >= 400, SHOWN in refused.text) == (True, True)


def test_a_bulk_answer_outlives_the_list(desk, signed_in):
    desk.act(ask, finding := desk.finding(), kind=UnknownType.NEEDS_CONTEXT, reason="Who calls it?")
    unknown = finding.unknowns.get()
    fields = {"action": "answer", "unknown": f"{unknown.pk}:{unknown.digest}", "text": TYPED}
    answer_unknown(unknown.pk, by=desk.cast.colleague, seen=unknown.digest, text="Nobody.")
    refused = signed_in("reviewer").post("/p/shop/unknowns/bulk/", fields)
    assert (refused.status_code, SHOWN in refused.text) == (409, True)


def test_text_that_is_still_in_its_form_is_not_shown_twice_and_a_purges_text_is_not_shown(desk, signed_in):
    finding, client = desk.finding(), signed_in("reviewer")
    refused = client.post(f"/findings/{finding.pk}/promote/", {"version": 1, "vector": "bad", "reason": TYPED})
    assert (refused.status_code, refused.text.count(SHOWN)) == (400, 1)
    refused = client.post("/p/shop/settings/purge/text/", {"text": TYPED})
    assert (refused.status_code, SHOWN in refused.text) == (403, False)
