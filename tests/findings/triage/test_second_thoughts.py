"""Changes to a finding after its first decision."""

import pytest

from findings.errors import Refused
from findings.evidence.cvss_rubric import QUESTIONS
from findings.publishing.gate import blockers
from findings.triage.actions.add_exhibit import add_exhibit
from findings.triage.actions.score import score
from reviewapp.pages.triage.forms.decisions import rubric_vector
from reviewapp.pages.triage.presenters.cvss_rubric import field_name
from tests.support.desk import VECTOR
from verifier.report import Lines
from verifier.vocabulary import Role

ALSO_HIGH = "CVSS:3.1/AV:N/AC:L/PR:L/UI:N/S:U/C:H/I:H/A:N"


def test_an_approver_who_changed_the_promoted_score_needs_another_to_publish(desk):
    finding = desk.finding()
    desk.promote(finding)
    desk.act(score, finding, "approver", vector=ALSO_HIGH)
    found = [[each.name for each in blockers(desk.case(finding), by)] for by in (desk.cast.approver, desk.cast.owner)]
    assert found == [["same_person"], []]


def test_the_same_lines_are_not_added_twice_in_one_role(desk):
    finding = desk.finding()
    desk.act(add_exhibit, finding, path="app/run.php", lines=Lines(15, 15), role=Role.GUARD)
    with pytest.raises(Refused, match="is its guard already"):
        desk.act(add_exhibit, finding, path="app/run.php", lines=Lines(15, 15), role=Role.GUARD)


def test_answers_replace_the_stored_vector_but_not_one_that_was_just_pasted():
    given = dict(part.split(":") for part in ALSO_HIGH.split("/")[1:])
    answers = {field_name("3.1", each.metric): given[each.metric] for each in QUESTIONS["3.1"]}
    assert rubric_vector(answers | {"vector": VECTOR, "vector_was": VECTOR}) == ALSO_HIGH
    with pytest.raises(Refused, match="differ"):
        rubric_vector(answers | {"vector": VECTOR, "vector_was": ""})
