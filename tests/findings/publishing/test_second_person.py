import pytest

from findings.access import access_project
from findings.projects.actions.projects import work_alone
from findings.publishing.actions.edit_advisory import edit_advisory
from findings.publishing.advisory_text import AdvisoryText
from findings.publishing.second_person import barred_approvers
from findings.triage.actions.downgrade import downgrade
from findings.triage.actions.promote import promote
from findings.triage.actions.score import score
from findings.triage.actions.undo import undo
from tests.support.desk import VECTOR
from tests.support.inbox import turns_of
from verifier.vocabulary import Severity

OTHER_VECTOR = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:H/A:N"


def may_approve(desk, finding):
    """Who the gate lets approve it, after checking that the inbox lists it for exactly those people."""
    people = [desk.cast.approver, desk.cast.owner]
    allowed = [each for each in people if each.pk not in barred_approvers(desk.case(finding))]
    assert [each for each in people if "approve" in [turn.kind for turn in turns_of(each)]] == allowed
    return [each.username for each in allowed]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("reviewer:promote", ["approver", "owner"]),
        ("approver:promote", ["owner"]),
        ("approver:promote reviewer:promote", ["approver", "owner"]),
        ("approver:promote owner:promote owner:undo", ["owner"]),
        ("reviewer:promote approver:edit", ["owner"]),
        ("approver:edit reviewer:promote", ["owner"]),
        ("reviewer:promote approver:edit owner:edit", ["approver"]),
        ("reviewer:promote approver:edit approver:undo", ["approver", "owner"]),
        ("owner:promote approver:edit", []),
        ("reviewer:promote approver:score", ["owner"]),
        ("reviewer:promote approver:score approver:undo", ["approver", "owner"]),
        ("reviewer:promote approver:score reviewer:promote", ["approver", "owner"]),
        ("reviewer:promote_unscored approver:score", ["owner"]),
        ("reviewer:promote approver:score approver:score", ["owner"]),
        ("reviewer:promote approver:score reviewer:score", ["owner"]),
        ("reviewer:promote approver:score owner:score_as_promoted", []),
        ("reviewer:promote approver:score reviewer:downgrade", ["owner"]),
        ("reviewer:promote approver:downgrade reviewer:score_as_promoted", ["owner"]),
        ("reviewer:promote approver:score_as_promoted", ["approver", "owner"]),
        ("approver:score reviewer:promote_unscored", ["approver", "owner"]),
    ],
)
def test_the_inbox_offers_a_finding_to_those_whom_the_gate_lets_approve_it(desk, steps, expected):
    finding = desk.finding()
    for number, step in enumerate(steps.split()):
        by, name = step.split(":")
        action, arguments = {
            "promote": (promote, {"vector": VECTOR}),
            "promote_unscored": (promote, {}),
            "edit": (edit_advisory, {"wording": AdvisoryText(title=f"Title {number}")}),
            "score": (score, {"vector": OTHER_VECTOR}),
            "score_as_promoted": (score, {"vector": VECTOR}),
            "downgrade": (downgrade, {"severity": Severity.LOW, "reason": "Unlikely."}),
            "undo": (undo, {}),
        }[name]
        desk.act(action, finding, by, **arguments)
    assert may_approve(desk, finding) == expected


def test_in_a_project_that_works_alone_the_promoter_may_approve(desk):
    finding = desk.finding()
    desk.promote(finding, "owner")
    work_alone(access_project(desk.cast.owner, "shop"), alone=True, reason="One maintainer.")
    assert may_approve(desk, finding) == ["approver", "owner"]
