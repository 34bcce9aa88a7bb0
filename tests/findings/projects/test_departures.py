import pytest

from findings.projects.actions.remove_person import remove_person
from findings.triage.actions.assign import assign
from findings.unknowns.actions.assign import assign_unknown
from findings.upkeep.audit import audit_project
from tests.support.forms import seen
from tests.support.runtime import open_test


@pytest.fixture
def holders(desk):
    """Who holds a finding and its test, which both begin with the tester."""
    finding, test = open_test(desk)
    assign(finding.pk, by=desk.cast.reviewer, assignee="tester")
    assign_unknown(test.pk, by=desk.cast.reviewer, assignee="tester", **seen(test))

    def now():
        assert audit_project(desk.project) == []
        return [type(each).objects.values_list("assignee__username", flat=True).get() for each in (finding, test)]

    return now


@pytest.mark.parametrize(
    ("change", "holder"),
    [({"role": "viewer"}, None), ({"role": "tester", "remove": "1"}, None), ({"role": "reviewer"}, "tester")],
)
def test_whoever_can_no_longer_work_holds_nothing_and_the_owner_is_told(holders, signed_in, change, holder):
    page = (
        signed_in("owner")
        .post("/p/shop/settings/role/", {"username": "tester", "seen": "tester"} | change, follow=True)
        .text
    )
    assert holders() == [holder, holder]
    assert ("Now unassigned: 1 unknown or test and 1 finding." in page) is (holder is None)


def test_removing_an_account_releases_its_work_and_logs_that(desk, holders):
    remove_person(desk.cast.tester)
    assert holders() == [None, None]
    assert desk.project.events.latest("id").summary == "released 1 unknown or test and 1 finding that tester had"
