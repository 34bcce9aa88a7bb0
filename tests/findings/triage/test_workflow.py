"""The workflow, against a table of its own that says what the manual says."""

import threading

from django.db import connection

from findings.errors import Forbidden, NotFound, Refused, StaleVersion
from findings.models import Finding
from findings.triage.locked_finding import deciding
from findings.vocabulary import Action, FindingState
from tests.support.desk import VECTOR

ROLES = ["viewer", "tester", "reviewer", "approver", "owner"]
UNSETTLED = "open waiting promoted"
MANUAL = {
    "promote": ("reviewer", UNSETTLED),
    "downgrade": ("reviewer", UNSETTLED),
    "score": ("reviewer", UNSETTLED),
    "reject": ("reviewer", UNSETTLED),
    "ask": ("reviewer", "open promoted"),
    "dispute": ("tester", "open waiting promoted rejected published"),
    "resolve": ("reviewer", "disputed"),
    "publish": ("approver", "promoted"),
    "correct": ("approver", "published"),
    "retract": ("approver", "published"),
    "reopen": ("reviewer", "waiting promoted rejected retracted"),
    "strike": ("reviewer", UNSETTLED),
    "add_exhibit": ("reviewer", UNSETTLED),
}


def refusal(finding, action, person, version=1):
    try:
        with deciding(finding.pk, Action(action), by=person, version=version):
            return None
    except (Refused, NotFound) as error:
        return type(error)


def test_each_action_is_open_to_its_role_and_above_and_from_its_states_alone(desk, cast):
    finding = desk.finding()
    for action, (least, states) in MANUAL.items():
        for state in FindingState:
            Finding.objects.update(state=state)
            assert refusal(finding, action, cast.owner) == (None if state in states.split() else Refused), action
        Finding.objects.update(state=states.split()[0])
        allowed = ROLES[ROLES.index(least) :]
        for role in ROLES:
            assert refusal(finding, action, getattr(cast, role)) == (None if role in allowed else Forbidden), action
        assert refusal(finding, action, cast.outsider) == NotFound
        assert refusal(finding, action, cast.owner, version=2) == StaleVersion


def test_of_two_people_deciding_at_once_one_wins_and_the_other_keeps_their_text(transactional_db, desk, signed_in):
    finding, together, answers = desk.finding(), threading.Barrier(2), {}

    def decide(client, action):
        together.wait()
        fields = {"version": 1, "gate": "proof", "vector": VECTOR, "reason": f"My words on {action}"}
        answers[action] = client.post(f"/findings/{finding.pk}/{action}/", fields)
        connection.close()

    people = {"promote": signed_in("reviewer"), "reject": signed_in("colleague")}
    threads = [threading.Thread(target=decide, args=(client, action)) for action, client in people.items()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    (event,) = finding.events.all()
    (lost,) = set(people) - {event.action}
    assert (answers[event.action].status_code, answers[lost].status_code) == (302, 409)
    assert f"My words on {lost}" in answers[lost].text
    assert event.summary in answers[lost].text
