import pytest

from findings.errors import Forbidden
from findings.models import Membership
from findings.publishing.actions.resolve_dispute import resolve
from findings.triage.actions.dispute import dispute
from findings.triage.actions.withdraw_dispute import withdraw


def disputed(desk, decide, by="tester"):
    finding = desk.finding()
    decide(finding)
    desk.act(dispute, finding, by, reason="I ran it.")
    assert finding.state == "disputed"
    return finding


@pytest.mark.parametrize(("upheld", "state"), [(True, "open"), (False, "rejected")])
def test_a_reviewer_who_is_no_party_resolves_a_dispute(desk, upheld, state):
    finding = disputed(desk, desk.reject)
    desk.act(resolve, finding, "colleague", upheld=upheld, reason="I read both.")
    assert finding.state == state


@pytest.mark.parametrize("party", ["reviewer", "owner"])
def test_no_party_resolves_while_someone_else_can(desk, party):
    finding = disputed(desk, desk.reject, by="owner")
    with pytest.raises(Forbidden, match="no party"):
        desk.act(resolve, finding, party, upheld=False, reason="I am right.")


def test_where_nobody_is_eligible_the_owner_resolves_and_that_is_said(desk):
    finding = disputed(desk, desk.reject, by="owner")
    Membership.objects.filter(user__in=[desk.cast.colleague, desk.cast.approver]).delete()
    assert "nobody else is eligible" in desk.act(resolve, finding, "owner", upheld=True, reason="Yes.").summary


def test_only_the_disputer_withdraws(desk):
    finding = disputed(desk, desk.promote)
    with pytest.raises(Forbidden):
        desk.act(withdraw, finding, "owner")
    desk.act(withdraw, finding, "tester")
    assert finding.state == "promoted"


def test_a_disputed_publication_needs_an_approver_and_is_retracted_if_they_uphold_it(desk):
    finding = disputed(desk, desk.publish)
    with pytest.raises(Forbidden, match="an approver"):
        desk.act(resolve, finding, "colleague", upheld=True, reason="Wrong.")
    desk.act(resolve, finding, "owner", upheld=True, reason="Wrong.")
    assert (finding.state, finding.publications.get().corrections.get().kind) == ("retracted", "retraction")
