"""A form that was opened before a colleague saved overwrites nothing unannounced."""

import pytest
from django.forms import model_to_dict

from findings.access import access_project
from findings.errors import ChangedMeanwhile
from findings.models.advisories import Disclosure
from findings.projects.actions.projects import change_settings
from findings.remediation.actions.deadline_policy import switch_remediation
from reviewapp.pages.projects.forms.projects import SettingsForm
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
            {"cve": "CVE-2026-5678"},
            "“CVE id” from “CVE-2026-1234” to “CVE-2026-5678”",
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
            {"fix": "Escape it."},
            "from “Quote it.” to “Escape it.”",
        ),
        ("/p/shop/settings/", "settings", {"name": "Store"}, {"name": "Market"}, "“Name” from “Store” to “Market”"),
        ("/p/shop/remediation/terms/", "terms", {"high": "3"}, {"high": ""}, "“High” from “3” to nothing"),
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


@pytest.mark.parametrize(
    ("page", "action", "theirs", "mine"),
    [
        ("/findings/{}/disclosure/", "disclosure", {"cve": "CVE-2026-1234", "sent_on": day(-1)}, {"fixed_in": "2.0"}),
        ("/p/shop/settings/", "settings", {"name": "Store"}, {"retention_days": "5"}),
        ("/p/shop/remediation/terms/", "terms", {"high": "3", "medium": ""}, {"low": "300"}),
    ],
)
def test_fields_that_the_person_did_not_touch_take_the_colleagues_values(desk, page, action, theirs, mine):
    switch_remediation(access_project(desk.cast.owner, "shop"), on=True)
    page, person = page.format(desk.finding().pk), Person(desk.cast.owner)
    stale, fresh = (form_of(person, page, action) for _ in "12")
    fresh.values |= theirs
    fresh.send()
    stale.values |= mine
    again = next(form for form in person.forms_in(stale.send(), stale.address) if form.action == action)
    assert again.page_text.count("Saving again would change") == 1
    assert again.send().status_code == 302
    assert (theirs | mine).items() <= form_of(person, page, action).values.items()


def test_the_action_itself_refuses_settings_that_changed(cast):
    access = access_project(cast.owner, "shop")
    seen = SettingsForm(current=model_to_dict(access.project)).shown
    change_settings(access, seen=seen, name="Store")
    with pytest.raises(ChangedMeanwhile):
        change_settings(access, seen=seen, name="Market")


def test_a_post_that_names_no_version_changes_nothing(desk, signed_in):
    response = signed_in("reviewer").post(f"/findings/{desk.finding().pk}/disclosure/", {"cve": "CVE-2026-1234"})
    assert (response.status_code, Disclosure.objects.exists()) == (409, False)


def test_a_deadline_of_no_days_is_another_value_than_no_deadline():
    assert DeadlinePolicyForm(current={"info": 0}).shown != DeadlinePolicyForm(current={"info": None}).shown
