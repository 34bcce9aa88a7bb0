import pytest

from tests.support.public_data import ROOT, needs_public_data
from tests.verifier.readers.reading import SAMPLES, edited, places, run_of, sample, verdicts
from verifier.readers import read_reports
from verifier.report import Gap, Tool


def test_a_scan_folder_is_one_run_whose_quotes_take_the_place_of_its_locations():
    run = run_of(SAMPLES / "codex")
    assert (run.tool, run.status, run.warnings) == (Tool("Codex Security", "0.1.18", rewords=True), "completed", ())
    assert run.scanned_at.isoformat() == "2026-08-10T04:15:00+00:00"
    first, second = run.discoveries
    assert (first.severity, first.confidence, first.cwe, first.preconditions) == ("high", 0.9, (22,), ("Signed in.",))
    assert places(first) == [
        ("sink", "log.php", "5", "readfile($path);"),
        ("entrypoint", "log.php", "2", ""),
        ("transform", "log.php", "4", "$path = $_GET['file'];"),
    ]
    assert first.claim.startswith("The path comes from the request.")
    assert "Remediation: Use a fixed path." in first.claim
    assert (second.severity, places(second)) == ("info", [("sink", "log.php", "3", "")])


def test_only_a_validation_that_names_its_outcome_is_a_verdict():
    run = run_of(SAMPLES / "codex")
    assert verdicts(run) == {"csf_1": "supported"}
    assert run.verifications[0].asked == ("csf_1",)


def test_exclusions_and_deferred_files_are_gaps_and_open_questions_are_unknowns():
    run = run_of(SAMPLES / "codex")
    assert run.gaps == (
        Gap("vendor/", "excluded", "Not ours."),
        Gap("dist/", "excluded", ""),
        Gap("admin.php", "unexamined", "Deferred: Out of time."),
    )
    assert [unknown.assertion for unknown in run.unknowns] == [
        "Deferred: The cron jobs.",
        "Needs follow-up: Uploads\nNo fixture.",
        "Is the log public?",
    ]


def test_the_three_files_named_one_by_one_read_like_their_folder():
    assert read_reports(sorted((SAMPLES / "codex").iterdir())).runs == (run_of(SAMPLES / "codex"),)


def test_findings_alone_warn_that_coverage_is_not_stated():
    run = run_of(SAMPLES / "codex/findings.json")
    assert (run.status, len(run.discoveries), run.files) == ("completed", 2, None)
    assert "pass the whole folder" in run.warnings[0]


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"findings.json": None}, "failed"),
        ({"findings.json": '{"documentType": "codex-sec'}, "failed"),
        ({"findings.json": sample("codex/findings.json") | {"findings": None}}, "failed"),
        ({"coverage.json": sample("codex/coverage.json") | {"completeness": "partial"}}, "partial"),
        ({"coverage.json": sample("codex/coverage.json") | {"completeness": "unknown"}}, "partial"),
        ({"coverage.json": '{"documentType": "codex-sec'}, "partial"),
        ({"scan-manifest.json": {"documentType": "codex-security.scan-manifest", "scan": {"id": "s1"}}}, "partial"),
    ],
)
def test_a_scan_that_did_not_finish_is_never_clean(tmp_path, files, status):
    assert run_of(edited(tmp_path, "codex", files)).status == status


@needs_public_data
@pytest.mark.parametrize(
    ("folder", "findings", "gaps", "wrong_hashes"),
    [("example", 1, 0, 0), ("app-review-delta-1.0.0", 4, 4, 1), ("app-review-delta-1.0.4", 0, 4, 2)],
)
def test_real_scans_read_and_a_wrong_hash_only_warns(folder, findings, gaps, wrong_hashes):
    run = run_of(ROOT / "harness/codex-security" / folder)
    assert (run.status, len(run.discoveries), len(run.gaps)) == ("completed", findings, gaps)
    assert sum("hash" in warning for warning in run.warnings) == wrong_hashes
