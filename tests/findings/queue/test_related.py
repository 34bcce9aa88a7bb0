from findings.importing.options import ImportOptions
from findings.queue.related_findings import related
from tests.support.desk import ENTRY, SINK, claim, exhibit, php


def drift(desk):
    return [
        each.severity for each in reversed(related(desk.case(desk.project.findings.get()), desk.cast.owner).ratings)
    ]


def rate(desk, *severities, **options):
    for severity in severities:
        desk.scan(claim(severity=severity), tool={"name": "tiny", "version": str(desk.project.runs.count())}, **options)


def test_drift_lists_each_runs_rating_of_the_same_evidence(desk):
    rate(desk, "high", "high")
    assert drift(desk) == []
    rate(desk, "medium")
    assert drift(desk) == ["high", "high", "medium"]
    rate(desk, "high")
    assert drift(desk) == ["high", "high", "medium", "high"]


def test_moved_code_is_the_same_evidence_and_changed_code_is_not(desk):
    rate(desk, "high")
    desk.write({"app/run.php": "\n\n" + php({5: ENTRY, 15: SINK})})
    rate(desk, "medium")
    assert drift(desk) == ["high", "medium"]
    desk.write({"app/run.php": "\n\n" + php({5: ENTRY, 15: "system( trim( $cmd ) );"})})
    desk.scan(claim(exhibit(ENTRY, 5, "entrypoint"), exhibit("system( trim( $cmd ) );"), severity="low"))
    assert drift(desk) == []


def test_a_run_that_left_the_finding_out_gave_no_rating(desk):
    rate(desk, "high")
    desk.scan()
    rate(desk, "low", options=ImportOptions(branch="topic"))
    assert drift(desk) == ["high", "low"]


def test_a_change_of_rating_stays_in_view_after_many_runs_that_agree(desk):
    rate(desk, "high", "high", *["medium"] * 10)
    assert drift(desk) == ["high"] + ["medium"] * 9
