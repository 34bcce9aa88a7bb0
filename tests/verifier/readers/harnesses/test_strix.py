import pytest

from tests.verifier.readers.reading import SAMPLES, edited, places, run_of, sample
from verifier.readers import read_report
from verifier.report import Component, Tool


def test_code_locations_are_quoted_exhibits_and_a_dependency_is_a_component():
    run = run_of(SAMPLES / "strix/vulnerabilities.json")
    code, package = run.discoveries
    assert (run.tool, code.rule, code.preconditions) == (Tool("Strix", rewords=True), "CWE-22", ("Signed in.",))
    assert places(code) == [("sink", "log.php", "5", "    readfile($path);")]
    assert (package.cve, package.component) == ("CVE-2026-0001", Component("tinylog", "npm", "1.2"))


def test_coverage_in_its_sarif_is_no_finding_and_a_made_up_location_is_no_exhibit():
    run = run_of(SAMPLES / "strix/findings.sarif")
    assert [(discovery.title, discovery.exhibits) for discovery in run.discoveries] == [("An old library", ())]
    assert [unknown.assertion for unknown in run.unknowns] == ["Uploads need further review: /upload"]
    assert run.tool.rewords


def test_a_runs_folder_files_each_finding_and_each_open_question_once():
    run = run_of(SAMPLES / "strix")
    assert (run.status, [discovery.id for discovery in run.discoveries]) == ("completed", ["vuln-0001", "vuln-0002"])
    assert [unknown.assertion for unknown in run.unknowns] == [
        "Uploads need further review: /upload",
        "Nothing was recorded.\n\nRisk area: xss",
    ]
    assert run.warnings[0] == "left out strix/vulnerabilities.csv (already filed)"


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"run.json": sample("strix/run.json") | {"status": "interrupted"}}, "partial"),
        ({"coverage.json": {"machine_observed": {}, "completeness": {"complete": False}}}, "partial"),
        ({"vulnerabilities.json": None, "findings.sarif": None}, "failed"),
        ({"run.json": None, "findings.sarif": None, "coverage.json": None}, "partial"),
        ({"vulnerabilities.json": None, "findings.sarif": None, "coverage.json": None}, "completed"),
    ],
)
def test_a_scan_is_clean_only_if_it_finished(tmp_path, files, status):
    assert run_of(edited(tmp_path, "strix", files | {"vulnerabilities.csv": None})).status == status


def test_a_sheet_is_no_copy_of_findings_that_are_missing(tmp_path):
    folder = edited(tmp_path, "strix", dict.fromkeys(["vulnerabilities.json", "findings.sarif", "coverage.json"]))
    assert [found.title for run in read_report(folder).runs for found in run.discoveries] == ["Any file can be read"]
