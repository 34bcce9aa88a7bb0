import lxml.html

from findings.importing import run_changes
from tests.support.desk import ENTRY, SINK, claim, exhibit, php
from tests.support.forms import Person
from tests.support.markup import unwrapped
from tests.support.tokens import bearing, make_token

KEPT = claim(exhibit("$step_3 = 3;", 3, path="app/other.php"), id="D2", rule="R2", title="Kept")
DELETED = claim(exhibit("old();", 2, path="old.php"), id="D3", rule="R3", title="Deleted")
ADDED = claim(exhibit("$step_25 = 25;", 25), id="D4", rule="R4", title="Added")


def listed(response, name):
    rows = lxml.html.fromstring(response.text).xpath(f"//section[@id='{name}']//li")
    return [" ".join(row.text_content().split()) for row in rows]


def eventful_run(desk):
    desk.write({"old.php": "<?php\nold();\n"})
    desk.scan(claim(exhibit(), title="Shell"), KEPT, DELETED)
    desk.reject(desk.project.findings.get(title="Shell"))
    desk.write({"app/run.php": php({5: ENTRY, 15: "exec( $cmd );"}), "old.php": None})
    return desk.scan(claim(exhibit("exec( $cmd );"), title="Shell"), ADDED).runs[0]


def test_each_list_gives_the_reasons_and_titles_of_that_run(desk, signed_in):
    run = eventful_run(desk)
    desk.write({"app/run.php": php({5: ENTRY, 15: SINK})})
    desk.scan(claim(exhibit(), title="Later words"), status="failed")
    page = signed_in("viewer").get(f"/p/shop/runs/{run.pk}/")
    assert [listed(page, name) for name in ("new", "gone", "unreported", "reopened")] == [
        ["Added app/run.php:25 It matches no finding that this tool reported before."],
        ["Deleted old.php:2 Its sink's text is no longer in the source."],
        ["Kept app/other.php:3 The run does not say that it examined this file."],
        [
            "Shell app/run.php It was rejected. "
            "The run found that a citation's own text has changed, which reopens the finding."
        ],
    ]
    assert "1</b> reopened" in unwrapped(page)


def test_the_pages_of_a_list_hold_each_finding_once_in_a_fixed_number_of_queries(desk, django_assert_num_queries):
    findings = desk.many(45)
    run = desk.scan(scope="many").runs[0]
    with django_assert_num_queries(2 * 4):
        pages = [run_changes.change_lists(run, {"unreported": page})[0] for page in (1, 2, 3, 99)]
    assert [row.id for page in pages[:3] for row in page.rows] == [each.pk for each in findings]
    assert (pages[3], pages[0].total, pages[0].pages) == (pages[2], 45, 3)


def test_a_source_that_was_not_the_scanned_one_is_named(desk, signed_in):
    desk.finding()
    desk.write({"app/run.php": None, "app/other.php": None, "index.php": None, "blog/post.php": "<?php\n"})
    unrelated, without = (desk.scan(claim(), source=given).runs[0] for given in (True, False))
    pages = [unwrapped(signed_in("viewer").get(f"/p/shop/runs/{run.pk}/")) for run in (unrelated, without)]
    assert [("was given, but it is not the scanned source" in each, "None was given" in each) for each in pages] == [
        (True, False),
        (False, True),
    ]


def test_the_form_shows_what_returns_and_is_refused_if_that_has_changed(desk):
    run, owner = eventful_run(desk), Person(desk.cast.owner)
    address = f"/p/shop/runs/{run.pk}/set-aside/"
    (stale,) = owner.forms(address)
    for words in ("Decisions that return 1", "Shell Back to rejected.", "presence back 2", "leave the queue 1"):
        assert words in stale.page_text
    desk.promote(desk.project.findings.get(title="Shell"))
    stale.values["reason"] = "The wrong checkout."
    refused = stale.send()
    (fresh,) = owner.forms_in(refused, address)
    assert (refused.status_code, fresh.values["reason"]) == (409, "The wrong checkout.")
    assert "Shell reviewer promoted it" in fresh.page_text

    assert [fresh.send().status_code for _ in "12"] == [302, 302]
    assert "owner set this run aside" in owner.client.get(f"/p/shop/runs/{run.pk}/").text
    assert "set aside</span>" in owner.client.get("/p/shop/runs/").text
    assert owner.forms(address) == []
    runs = bearing(make_token(desk.project)).get("/api/v1/projects/shop/runs").json()["items"]
    assert [bool(each["set_aside_at"]) for each in runs] == [True, False]


def test_a_baseline_without_a_model_has_no_stray_space(desk, signed_in):
    run = desk.scan().runs[0]
    assert f"Run {run.pk}: tiny, " in signed_in("owner").get("/p/shop/scorecard/experiments/new/").text
