"""A form that was opened before a colleague saved overwrites nothing unannounced."""

import pytest

from findings.access import access_project
from findings.models.advisories import Disclosure
from findings.remediation.actions.deadline_policy import switch_remediation
from reviewapp.pages.remediation.forms import DeadlinePolicyForm
from tests.guarantees.filling import day
from tests.support.forms import Person


def form_of(person, page, action):
    return next(form for form in person.forms(page) if form.action == action)


@pytest.mark.parametrize(
    ("page", "action", "theirs", "mine", "warning"),
    [
        (
            "/findings/{}/disclosure/",
            "disclosure",
            {"cve": "CVE-2026-1234"},
            {"sent_on": "2026-01-02"},
            "“CVE id” from “CVE-2026-1234” to nothing",
        ),
        (
            "/findings/{}/disclosure/",
            "embargo",
            {"until": day(30)},
            {"until": day(2)},
            f"from “{day(30)}” to “{day(2)}”",
        ),
        (
            "/findings/{}/remediation/",
            "plan",
            {"fix": "Quote it."},
            {"owner": "colleague"},
            "from “Quote it.” to nothing",
        ),
        ("/p/shop/settings/", "settings", {"name": "Store"}, {"retention_days": "5"}, "“Name” from “Store” to “Shop”"),
        ("/p/shop/remediation/terms/", "terms", {"high": "3"}, {"low": "300"}, "“High” from “3” to"),
    ],
    ids=lambda each: each if isinstance(each, str) and each.isalpha() else "",
)
def test_it_says_what_saving_again_would_change_and_then_saves(desk, page, action, theirs, mine, warning):
    switch_remediation(access_project(desk.cast.owner, "shop"), on=True)
    finding, person = desk.finding(), Person(desk.cast.owner)
    desk.promote(finding)
    stale, fresh = (form_of(person, page.format(finding.pk), action) for _ in "12")
    fresh.values |= theirs
    assert fresh.send().status_code == 302

    stale.values |= mine
    refused = stale.send()
    again = next(form for form in person.forms_in(refused, stale.address) if form.action == action)
    assert refused.status_code == 409
    assert warning in again.page_text
    assert {name: again.values[name] for name in mine} == mine
    assert again.send().status_code == 302


def test_a_post_that_names_no_version_changes_nothing(desk, signed_in):
    response = signed_in("reviewer").post(f"/findings/{desk.finding().pk}/disclosure/", {"cve": "CVE-2026-1234"})
    assert (response.status_code, Disclosure.objects.exists()) == (409, False)


def test_a_deadline_of_no_days_is_another_value_than_no_deadline():
    assert DeadlinePolicyForm(current={"info": 0}).shown != DeadlinePolicyForm(current={"info": None}).shown
