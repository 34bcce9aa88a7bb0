"""A refused exhibit, or a source that was not scanned, says nothing about the code."""

import shutil

import pytest

from findings.errors import Refused
from findings.importing.options import ImportOptions
from findings.importing.source_attachment import attach_source
from findings.upkeep.audit import audit_project
from tests.findings.importing.test_rescans import FIRST, FIXED, counts, now
from tests.support.desk import ENTRY, SINK, claim, exhibit, php
from verifier.sources import open_source

THREE = [claim(exhibit(f"$step_{line} = {line};", line), id=f"D{line}") for line in (7, 8, 9)]


def replace_source(desk, files):
    shutil.rmtree(desk.folder)
    desk.write(files)


@pytest.mark.parametrize(
    "text",
    [php({5: ENTRY}), php({5: ENTRY, 9: "", 15: SINK}), php({9: ""}), None],
    ids=["sink", "entry point", "both", "file"],
)
def test_a_refused_exhibit_keeps_the_decision_and_the_anchored_evidence(desk, text):
    cited = exhibit("$step_9 = 9;", 9, "entrypoint"), exhibit()
    desk.promote(finding := desk.finding(*cited))
    before = desk.case(finding).evidence
    desk.write({"app/run.php": text})
    assert counts(desk.scan(claim(*cited))) == {"known": 1}
    assert now(finding, "state", "evidence", "version") == ("promoted", "anchored", 2)
    assert (desk.case(finding).evidence, list(audit_project(desk.project))) == (before, [])


def test_a_misquote_does_not_hide_a_change_that_another_exhibit_shows(desk):
    desk.reject(finding := desk.finding())
    desk.write({"app/run.php": php({5: ENTRY, 15: "exec( $cmd );"})})
    desk.scan(claim(exhibit("$cmd = input();", 5, "entrypoint"), exhibit("exec( $cmd );")))
    assert now(finding, "state", "evidence") == ("open", "anchored")


@pytest.mark.parametrize("files", [{"README.md": "Other"}, {"app/run.php": "a", "app/other.php": "b", "index.php": ""}])
def test_a_run_with_an_unrelated_source_says_so_and_changes_no_decision(desk, files):
    desk.scan(claim(), *THREE)
    for finding in desk.project.findings.all():
        desk.reject(finding)
    replace_source(desk, files)
    imported = desk.scan(*THREE, options=ImportOptions(full=True))
    assert (imported.status, imported.runs[0].source) == ("partial", None)
    assert "is not the scanned source" in imported.warnings[0]
    assert counts(imported) == {"known": 3, "unreported": 1}
    assert set(desk.project.findings.values_list("state", "evidence", "flag")) == {("rejected", "anchored", "")}

    replace_source(desk, {"app/run.php": FIXED, "app/other.php": php({}, 5), "index.php": "<?php\n"})
    assert counts(desk.scan(*THREE)) == {"known": 3, "gone": 1}


@pytest.mark.parametrize(
    ("claims", "tool", "status"),
    [
        (THREE, {"name": "tiny"}, "partial"),
        (THREE[:2], {"name": "tiny"}, "completed"),
        (THREE, {"name": "tiny", "model": "vendor/model-a"}, "completed"),
    ],
)
def test_a_first_run_tells_an_unrelated_source_from_a_few_mistakes_and_from_inventions(desk, claims, tool, status):
    desk.write({"app/run.php": "<?php\n"})
    assert desk.scan(*claims, tool=tool).status == status


def test_an_unrelated_source_is_not_attached_and_the_right_one_is(desk):
    run = desk.scan(*THREE, source=False).runs[0]
    desk.write({"app/run.php": "<?php\n"})
    with pytest.raises(Refused, match="lacks the code"):
        attach_source(run, open_source(desk.folder), ImportOptions())
    desk.write({"app/run.php": FIRST})
    assert attach_source(run, open_source(desk.folder), ImportOptions()).summary().exhibits == {"anchored": 3}
