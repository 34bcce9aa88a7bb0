"""A scanner can be wrong about a secret. Every value here is made up."""

import pytest

from findings.access import access_project
from findings.errors import Refused
from findings.projects.actions.projects import log_project_event
from findings.triage.actions.add_exhibit import add_exhibit
from findings.triage.actions.comment import comment
from findings.upkeep.actions.purge_text import purge_text
from findings.upkeep.actions.unmask_value import unmask_value
from findings.upkeep.audit import audit_project
from tests.findings.masking.test_known_secrets import point_out, tables_holding, write
from tests.support.desk import claim, exhibit
from tests.support.markup import unwrapped
from verifier.report import Lines
from verifier.vocabulary import Role

VALUE, OTHER = "refresh-v2-grant", "otter-lamp-41"
PAGE = "/p/shop/settings/unmask/"


@pytest.fixture
def finding(desk):
    write(desk, VALUE)
    finding = desk.finding(title=f"{VALUE} is run", claim=f"Send {VALUE} to it.")
    comment(finding.pk, by=desk.cast.tester, reason=f"I sent {VALUE}, [REDACTED] and {OTHER}.")
    yield finding
    assert audit_project(desk.project) == []


def report(desk, *values):
    leaks = [claim(exhibit(each, 1, path="gone.txt"), id=f"D{n}") for n, each in enumerate(values)]
    return desk.scan(*leaks, tool={"name": "gitleaks"}, source=False)


def unmask(desk, value=VALUE):
    return unmask_value(access_project(desk.cast.owner, "shop"), value=value, reason="It is a type.")


def purge(desk, text):
    purge_text(access_project(desk.cast.owner, "shop"), text=text, reason="It leaked.")


def said(finding):
    return finding.events.filter(action="comment").latest("id").reason


def test_the_run_says_what_it_masked_and_an_owner_puts_it_back(desk, finding, signed_in):
    publication = desk.publish(finding)
    (warning,) = report(desk, VALUE).warnings
    assert "and 1 publication from before" in warning
    assert tables_holding(VALUE) == ["findings.Publication"]

    page = signed_in("owner").post(PAGE, {"value": f" {VALUE} ", "reason": "It is a type."})
    assert "It is back in" in unwrapped(page)
    finding.refresh_from_db()
    assert (finding.title, said(finding)) == (f"{VALUE} is run", f"I sent {VALUE}, [REDACTED] and {OTHER}.")
    assert VALUE in desk.case(finding).exhibits[1].exhibit.excerpt.before
    assert f"Send {VALUE} to it." in signed_in("viewer").get(f"/p/shop/publications/{publication.number}/").text
    assert "unmasked a value" in signed_in("owner").get("/p/shop/settings/").text


def test_it_is_not_masked_again_by_the_next_scan_but_by_a_purge(desk, finding):
    report(desk, VALUE)
    unmask(desk)
    point_out(desk, write(desk, VALUE))
    comment(finding.pk, by=desk.cast.tester, reason=f"Again {VALUE}")
    assert said(finding) == f"Again {VALUE}"
    purge(desk, VALUE)
    assert tables_holding(VALUE) == []
    with pytest.raises(Refused, match="cannot be undone"):
        unmask(desk)


@pytest.mark.parametrize("other_comes", ["with it", "later", "purged"])
def test_another_secret_in_the_same_text_stays_masked(desk, finding, other_comes):
    report(desk, VALUE, *[OTHER] * (other_comes == "with it"))
    purge(desk, OTHER) if other_comes == "purged" else report(desk, OTHER)
    assert unmask(desk).changed_since == 0
    assert (said(finding), tables_holding(OTHER)) == (f"I sent {VALUE}, [REDACTED] and [REDACTED].", [])


@pytest.mark.parametrize("order", [(VALUE, OTHER), (OTHER, VALUE)])
@pytest.mark.parametrize("together", [True, False])
def test_two_values_come_back_in_either_order(desk, finding, order, together):
    report(desk, VALUE, *[OTHER] * together)
    report(desk, OTHER)
    for value in order:
        unmask(desk, value)
    assert said(finding) == f"I sent {VALUE}, [REDACTED] and {OTHER}."


def test_a_value_that_no_scan_reported_is_refused_and_stays_in_the_form(desk, signed_in):
    page = signed_in("owner").post(PAGE, {"value": VALUE, "reason": "It is a type."})
    assert (page.status_code, "No scan has had" in page.text, f'value="{VALUE}"' in page.text) == (400, True, True)
    assert not desk.project.purges.exists()


def test_a_secret_is_masked_in_the_projects_log(desk):
    log_project_event(desk.project, desk.cast.owner, "set a run aside", f"It held {OTHER}.")
    purge(desk, OTHER)
    assert tables_holding(OTHER) == []


def test_a_purge_finds_text_that_is_partly_masked_and_unmasking_brings_none_of_it_back(desk, finding):
    comment(finding.pk, by=desk.cast.tester, reason=f"It is {VALUE}/9fKq27LmZx04 there.")
    report(desk, VALUE)
    purge(desk, f"{VALUE}/9fKq27LmZx04")
    assert tables_holding("9fKq27LmZx04") == []
    unmask(desk)
    assert (said(finding), tables_holding("9fKq27LmZx04")) == ("It is [REDACTED] there.", [])


def test_what_was_published_while_it_was_masked_stays_as_the_approver_saw_it(desk, finding, signed_in):
    report(desk, VALUE)
    publication = desk.publish(finding)
    unmask(desk)
    assert VALUE not in signed_in("viewer").get(f"/p/shop/publications/{publication.number}/").text


def test_an_approver_who_saw_it_masked_reads_again(desk):
    write(desk, VALUE)
    desk.promote(finding := desk.finding())
    report(desk, VALUE)
    seen = desk.seen(finding)
    unmask(desk)
    assert desk.seen(finding) != seen


def test_an_added_exhibits_note_stays_masked_in_the_finding_and_in_its_event(desk, finding):
    desk.act(add_exhibit, finding, path="app/run.php", lines=Lines(7, 7), role=Role.GUARD, reason=f"It takes {VALUE}.")
    report(desk, VALUE)
    unmask(desk)
    finding.refresh_from_db()
    assert finding.events.get(action="add_exhibit").after["added"] == finding.added
