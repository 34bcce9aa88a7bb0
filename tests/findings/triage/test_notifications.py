from findings import outbox
from findings.models.outbox import Notice
from findings.triage.actions.assign import assign
from findings.triage.actions.dispute import dispute
from tests.support.desk import SINK


def test_an_assignment_mails_the_assignee_a_link_and_none_of_the_claim(desk, post_office):
    finding = desk.finding()
    assign(finding.pk, by=desk.cast.reviewer, assignee="tester", reason=SINK)
    outbox.deliver()
    text = post_office.mails[0].as_string()
    assert f"/findings/{finding.pk}/" in text
    assert SINK not in text and finding.title not in text
    assert post_office.collect() == ([("tester", f"[Shop] reviewer assigned finding #{finding.pk} to you")], [])


def test_nobody_is_told_what_they_did_themselves(desk, post_office):
    assign(desk.finding().pk, by=desk.cast.reviewer, assignee="reviewer")
    assert not Notice.objects.exists()


def test_a_promotion_mails_the_other_approvers_once(desk, post_office):
    finding = desk.finding()
    desk.promote(finding, by="owner")
    desk.promote(finding, by="owner")
    outbox.deliver()
    assert post_office.collect()[0] == [("approver", f"[Shop] Finding #{finding.pk} waits for approval")]


def test_a_dispute_mails_those_who_can_resolve_it(desk, post_office):
    finding = desk.finding()
    desk.reject(finding)
    desk.act(dispute, finding, "tester", reason="It is no constant.")
    outbox.deliver()
    assert [to for to, _ in post_office.collect()[0]] == ["approver", "colleague", "owner"]


def test_the_webhook_hears_of_a_promotion_and_a_publication(desk, post_office):
    finding = desk.finding()
    desk.publish(finding)
    outbox.deliver()
    promoted, published = post_office.calls
    assert (promoted["type"], promoted["data"]["by"]) == ("finding.promoted", "reviewer")
    assert (published["type"], published["data"]["publication"]) == ("finding.published", 1)
    assert published["data"]["finding"]["url"] == f"http://127.0.0.1:8000/findings/{finding.pk}/"
