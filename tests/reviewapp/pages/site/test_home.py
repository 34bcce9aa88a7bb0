from findings.triage.actions.assign import assign
from findings.triage.actions.dispute import dispute


def test_home_shows_each_person_what_waits_for_them(desk, signed_in):
    assigned, disputed, promoted = desk.many(3)
    assign(assigned.pk, by=desk.cast.reviewer, assignee="colleague")
    desk.act(dispute, disputed, "tester", reason="No.")
    desk.promote(promoted, "owner")

    def waiting(name):
        page = signed_in(name).get("/").text
        return [finding for finding in (assigned, disputed, promoted) if finding.title in page]

    assert waiting("colleague") == [assigned, disputed]
    assert waiting("approver") == [disputed, promoted]
    assert waiting("owner") == [disputed]
    assert waiting("viewer") == waiting("outsider") == []
