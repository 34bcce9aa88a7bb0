from itertools import count

import pytest

from findings.importing.ci_builds import import_build
from findings.importing.options import ImportOptions
from findings.triage.actions.downgrade import downgrade
from findings.upkeep.audit import audit_project
from tests.support.desk import ENTRY, SINK, claim, exhibit, php, run_file
from tests.verifier.readers.reading import read_saved
from verifier.sources import open_source
from verifier.vocabulary import Severity

SECOND = claim(exhibit("$step_3 = 3;", 3, path="app/other.php"), id="D2", rule="R2", title="Second")


@pytest.fixture
def build(desk):
    """One CI job. As with real scanners, no two reports have the same bytes, and the report lies in the tree."""
    attempts = count()

    def titles_that_fail(*claims, fail_on=Severity.HIGH, branch="", source=True, **fields):
        data = run_file(*claims, tool={"name": "tiny", "version": str(next(attempts))}, **fields)
        desk.write({"run.json": data.decode()})
        report, opened = read_saved("run.json", data), open_source(desk.folder) if source else None
        result = import_build(desk.project, report, opened, ImportOptions(branch=branch), lambda *_: None, fail_on)
        return [finding.title for finding in result.failing_findings or ()]

    titles_that_fail(claim(), fail_on=None)
    return titles_that_fail


def commit(desk, text):
    desk.write({"index.php": f"<?php // {text}\n"})


def test_known_findings_fail_no_build(build):
    assert build(claim()) == []


@pytest.mark.parametrize("severity, failing", [("critical", ["Second"]), ("high", ["Second"]), ("medium", [])])
def test_a_new_finding_fails_from_the_given_severity_up(build, severity, failing):
    assert build(claim(), SECOND | {"severity": severity}) == failing


@pytest.mark.parametrize("source", [True, False])
def test_a_retried_build_fails_again(build, source):
    assert [build(claim(), SECOND, source=source) for _ in range(3)] == [["Second"]] * 3


def test_the_next_commit_passes_and_a_retry_of_the_first_still_fails(build, desk):
    commit(desk, "first")
    assert build(claim(), SECOND) == ["Second"]
    commit(desk, "next")
    assert build(claim(), SECOND) == []
    commit(desk, "first")
    assert build(claim(), SECOND) == ["Second"]


def test_a_rejection_lets_the_retry_pass_and_a_promotion_does_not(build, desk):
    build(claim(), SECOND)
    finding = desk.project.findings.get(rule="R2")
    desk.promote(finding)
    assert build(claim(), SECOND) == ["Second"]
    desk.reject(finding)
    assert build(claim(), SECOND) == []


def test_a_branch_fails_on_every_commit_for_what_the_main_branch_lacks_and_so_does_its_merge(build, desk):
    for text in ("first", "next"):
        commit(desk, text)
        assert build(claim(), SECOND, branch="feature") == ["Second"]
    assert build(claim(), SECOND, branch="main") == ["Second"]
    assert build(claim(), SECOND, branch="feature") == []


def test_a_finding_that_comes_back_is_new_again(build, desk):
    desk.write({"app/run.php": php({5: ENTRY})})
    assert build() == []
    desk.write({"app/run.php": php({5: ENTRY, 15: SINK})})
    assert build(claim()) == [claim()["title"]]


def test_a_crashed_scan_makes_nothing_new_for_the_next(build, desk):
    build(status="failed")
    commit(desk, "next")
    assert build(claim()) == []


WORSE = "system( $cmd . $_GET['more'] );"


def rewrite(desk):
    desk.write({"app/run.php": php({5: ENTRY, 15: WORSE})})
    return claim(exhibit(ENTRY, 5, "entrypoint"), exhibit(WORSE), title="Rewritten")


def test_a_sink_that_is_rewritten_on_the_main_branch_fails_whatever_was_decided_of_the_old_one(desk, build):
    finding = desk.project.findings.get()
    desk.act(downgrade, finding, severity=Severity.INFO, reason="A constant.")
    assert [build(rewrite(desk)), build(rewrite(desk))] == [["Rewritten"], ["Rewritten"]]
    finding.refresh_from_db()
    assert (finding.severity, finding.flag, audit_project(desk.project)) == ("high", "evidence_changed", [])
    desk.reject(finding)
    assert build(rewrite(desk)) == []


def test_a_sink_that_a_branch_rewrote_is_its_own_finding_whose_rejection_clears_the_merge(desk, build):
    original = desk.project.findings.get()
    desk.reject(original)
    assert build(rewrite(desk), branch="topic") == ["Rewritten"]
    desk.reject(desk.project.findings.get(branch="topic"))
    assert [build(rewrite(desk), branch="topic"), build(rewrite(desk))] == [[], []]
    assert list(desk.project.findings.order_by("id").values_list("state", "presence", "branch")) == [
        ("open", "present", ""),
        ("rejected", "present", "topic"),
    ]


def test_once_runs_name_main_a_branch_called_master_sets_no_presence(desk, build):
    build(claim(), branch="main")
    desk.write({"app/run.php": php({})})
    build(branch="master")
    assert desk.project.findings.get().presence == "present"


def test_the_queue_leads_to_decisions_whose_evidence_changed(desk, build, signed_in):
    desk.reject(desk.project.findings.get())
    desk.write({"app/run.php": php({5: ENTRY, 14: "$other = raw( $cmd );", 15: SINK})})
    build(claim(), SECOND)
    client = signed_in("viewer")
    assert "1 decided finding<" in client.get("/p/shop/").text
    assert [line.row.state for line in client.get("/p/shop/?state=all&flagged=1").context["queue"].lines] == [
        "rejected"
    ]
