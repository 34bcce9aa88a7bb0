from datetime import date

import pytest

from findings.publishing.gate import blockers
from findings.unknowns.actions.answer_unknown import answer_unknown
from findings.unknowns.actions.ask import ask
from findings.unknowns.actions.assign import assign_unknown
from findings.unknowns.actions.change_type import retype_unknown
from tests.guarantees.filling import day
from tests.support.desk import claim, verdict
from tests.support.forms import Person, seen, ticked
from tests.support.runtime import open_test, record
from verifier.vocabulary import UnknownType

TIMING, GUESSING = "Does check_token() compare in constant time?", "Is the reset token predictable?"


def raises(desk, assertion):
    desk.scan(unknowns=[{"type": "needs_context", "assertion": assertion, "path": "app/run.php"}])
    return desk.project.unknowns.latest("id")


def questions(desk):
    return list(desk.project.unknowns.order_by("id").values_list("assertion", "state", "answer"))


def form_of(desk, page, action, /, **values):
    form = next(each for each in Person(desk.cast.reviewer).forms(page) if each.action == action)
    form.values |= values
    return form


def test_another_question_about_the_same_file_is_a_new_unknown_that_shows_the_old_answer(desk, signed_in):
    unknown = raises(desk, TIMING)
    answer_unknown(unknown.pk, by=desk.cast.reviewer, text="It uses hash_equals.", **seen(unknown))
    later = raises(desk, GUESSING)
    raises(desk, TIMING)
    assert questions(desk) == [(TIMING, "answered", "It uses hash_equals."), (GUESSING, "open", "")]
    assert "It uses hash_equals." in signed_in("reviewer").get(f"/p/shop/{later.route}").text


def test_a_step_shows_the_question_that_it_was_taken_on(desk, signed_in):
    unknown = raises(desk, TIMING)
    assign_unknown(unknown.pk, by=desk.cast.reviewer, assignee="tester", **seen(unknown))
    page = signed_in("tester").get(f"/p/shop/{raises(desk, GUESSING).route}").text
    assert f"The question was then: {TIMING}" in page


def test_another_test_of_the_same_finding_inherits_no_result(desk):
    desk.scan(claim(), verifications=verdict("needs_runtime_test", missing_preconditions=["No nonce is checked."]))
    first = desk.project.unknowns.get()
    record(desk, first, "control_held")
    desk.scan(claim(), verifications=verdict("needs_runtime_test", missing_preconditions=["A guest gets a nonce."]))
    tests = desk.project.unknowns.order_by("id")
    assert [(each.state, each.results.count()) for each in tests] == [("answered", 1), ("open", 0)]
    assert [each.missing_preconditions for each in tests] == [["No nonce is checked."], ["A guest gets a nonce."]]


@pytest.mark.parametrize("change", ["reworded", "retyped"])
def test_an_answer_to_a_question_that_changed_meanwhile_is_refused_with_its_text(desk, change):
    unknown = raises(desk, TIMING)
    form = form_of(desk, f"/p/shop/{unknown.route}", "answer", text="It uses hash_equals.")
    if change == "reworded":
        assert raises(desk, GUESSING) == unknown
    else:
        retype_unknown(unknown.pk, by=desk.cast.colleague, kind=UnknownType.NEEDS_RUNTIME_TEST, **seen(unknown))
    response = form.send()
    assert (response.status_code, "It uses hash_equals." in response.text) == (409, True)
    assert [state for _, state, _ in questions(desk)] == ["open"]


@pytest.mark.parametrize(("outcome", "blocks"), [("inconclusive", True), ("argued", True), ("reproduced", False)])
def test_the_gate_wants_a_conclusive_result_or_a_waiver(desk, outcome, blocks):
    finding, test = open_test(desk)
    record(desk, test, outcome, notes="As I read it.")
    assert ("test_open" in [each.name for each in blockers(desk.case(finding), None)]) is blocks


def test_a_bulk_answer_leaves_a_runtime_test_open(desk):
    _, test = open_test(desk)
    response = form_of(desk, "/p/shop/unknowns/", "bulk", action="answer", text="Fine.", unknown=ticked(test)).send()
    test.refresh_from_db()
    assert ("needs a result of its own" in response.text, test.state) == (True, "open")


def test_a_bulk_assignment_with_no_date_keeps_each_ones_date(desk):
    unknown = raises(desk, TIMING)
    due = date.fromisoformat(day(5))
    assign_unknown(unknown.pk, by=desk.cast.reviewer, assignee="tester", due=due, **seen(unknown))
    form_of(desk, "/p/shop/unknowns/", "bulk", action="assign", assignee="colleague", unknown=ticked(unknown)).send()
    assert list(desk.project.unknowns.values_list("assignee__username", "due")) == [("colleague", due)]


@pytest.mark.parametrize(("assertion", "tests"), [("", 1), ("A subscriber can do it too.", 2)])
def test_asking_for_a_test_of_another_assertion_raises_another_test(desk, assertion, tests):
    finding, _ = open_test(desk)
    desk.act(ask, finding, reason=assertion)
    assert finding.unknowns.count() == tests
    assert assertion in finding.unknowns.latest("id").assertion


@pytest.mark.parametrize("action", ["assign", "retype"])
def test_a_stale_form_does_not_wipe_a_colleagues_assignment(desk, action):
    unknown, due = raises(desk, TIMING), date.fromisoformat(day(5))
    form = form_of(desk, f"/p/shop/{unknown.route}", action, assignee="colleague", kind="needs_runtime_test")
    assign_unknown(unknown.pk, by=desk.cast.colleague, assignee="tester", due=due, **seen(unknown))
    assert form.send().status_code == 409
    assert list(desk.project.unknowns.values_list("assignee__username", "due")) == [("tester", due)]


def test_an_answer_does_not_depend_on_the_due_date(desk):
    unknown = raises(desk, TIMING)
    form = form_of(desk, f"/p/shop/{unknown.route}", "answer", text="It uses hash_equals.")
    assign_unknown(unknown.pk, by=desk.cast.colleague, assignee="tester", **seen(unknown))
    assert form.send().status_code == 302


@pytest.mark.parametrize("script", [False, True])
def test_words_that_hand_a_finding_back_do_not_close_its_test_once_that_is_retyped(desk, script):
    finding, test = open_test(desk)
    desk.act(ask, finding)
    form = form_of(desk, f"/findings/{finding.pk}/", "answer", reason="I have no lab.")
    retype_unknown(test.pk, by=desk.cast.approver, kind=UnknownType.NEEDS_CONTEXT, **seen(test))
    if script:
        del form.values["seen"]
    assert (form.send().status_code, finding.unknowns.get().state) == (409, "open")
    assert form_of(desk, f"/findings/{finding.pk}/", "answer", reason="It is.").send().status_code == 302
