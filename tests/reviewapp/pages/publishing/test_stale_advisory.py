from findings.publishing.advisory_text import advisory_text_of
from tests.support.forms import Person


def save_at_once(desk, page, theirs, ours):
    """Both open the page, and the colleague saves first. The reviewer is told, and saves again."""
    first, second = (Person(each).forms(page)[0] for each in (desk.cast.colleague, desk.cast.reviewer))
    first.values |= theirs
    second.values |= ours
    assert first.send().status_code == 302
    refused = second.send()
    assert (refused.status_code, second.person.forms_in(refused, page)[0].send().status_code) == (409, 302)


def test_saving_a_stale_advisory_again_keeps_the_colleagues_other_fields(desk):
    finding = desk.finding()
    save_at_once(desk, f"/findings/{finding.pk}/edit-advisory/", {"steps": "One.\r\nTwo."}, {"fix": "Escape it."})
    wording = advisory_text_of(desk.case(finding))
    assert (wording.steps, wording.fix) == (("One.", "Two."), "Escape it.")


def test_so_does_a_stale_plan(workshop):
    finding = workshop.promoted()
    theirs = {"ticket": "https://tracker.test/1", "due_on": "2027-03-09"}
    save_at_once(workshop.desk, f"/findings/{finding.pk}/remediation/", theirs, {"fix": "Escape it."})
    clock = workshop.clock(finding)
    assert (clock.ticket, str(clock.chosen_due_on), clock.fix) == (*theirs.values(), "Escape it.")
