import pytest

from tests.support.public_data import ROOT, needs_public_data
from tests.verifier.readers.reading import SAMPLES, edited, places, run_of, sample, verdicts
from verifier.checking import check_run
from verifier.report import Examined, Gap


def test_a_trace_gives_the_roles_and_evidence_adds_only_new_places():
    run = run_of(SAMPLES / "cloudflare/findings.json")
    first = run.discoveries[0]
    assert [(role, line) for role, _, line, _ in places(first)] == [
        ("entrypoint", "2"),
        ("transform", "4"),
        ("sink", "5"),
        ("context", "3"),
    ]
    assert (first.severity, first.preconditions, first.fingerprint) == ("high", ("Signed in.",), "log-read")
    assert run.tool.rewords
    assert run.warnings == ("findings.json: a result states no severity, and is filed as medium",)


def test_its_verdicts_are_verifications_and_a_rejected_claim_is_still_filed():
    run = run_of({"findings": sample("cloudflare/findings.json")})
    assert verdicts(run) == {"F1": "supported", "F2": "needs_runtime_test", "F3": "unsupported"}
    assert run.discoveries[2].title == "Rejected: There is no such route."


def test_needs_validation_opens_a_runtime_test_with_its_blockers():
    (unknown,) = check_run(run_of(SAMPLES / "cloudflare"), None).run.unknowns
    assert (unknown.type, unknown.discovery, unknown.severity) == ("needs_runtime_test", "F2", "low")
    assert unknown.missing_preconditions == ("The proxy's settings are not in the source.",)


def test_the_ledger_states_coverage():
    run = run_of(SAMPLES / "cloudflare")
    assert (run.status, run.files) == ("completed", (Examined("log.php"),))
    assert run.gaps == (Gap("admin/", "excluded", "Admin is out of scope. Not asked for."),)


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"findings.json": [], "coverage-ledger.json": [{"coverage_id": "a", "status": "covered"}]}, "completed"),
        ({"findings.json": None}, "partial"),
        ({"run-metadata.json": {"run_status": "incomplete", "incomplete_reason": "budget"}}, "partial"),
        ({"coverage-ledger.json": [{"coverage_id": "a", "status": "deferred"}]}, "partial"),
        ({"coverage-ledger.json": [{"coverage_id": "a", "status": "gave_up"}]}, "partial"),
        ({"coverage-ledger.json": [{"coverage_id": "a", "status": "covered"}, "b"]}, "partial"),
        ({"coverage-ledger.json": [{"coverage_id": "a", "status": "not_applicable"}]}, "completed"),
        (
            {"findings.json": [], "coverage-ledger.json": [], "run-metadata.json": {"run_status": "incomplete"}},
            "failed",
        ),
        ({"findings.json": [], "coverage-ledger.json": [], "run-metadata.json": {"run_status": ""}}, "failed"),
    ],
)
def test_an_audit_is_clean_only_if_it_finished(tmp_path, files, status):
    assert run_of(edited(tmp_path, "cloudflare", files)).status == status


def test_a_file_that_ignores_the_schema_keeps_its_words_and_warns():
    finding = {"title": "T", "severity": "Low", "components": ["Auth", "a.php:3-4"], "attackScenario": "Ask."}
    run = run_of([7, finding])
    assert places(run.discoveries[0]) == [("sink", "a.php", "3-4", "")]
    assert "Attack scenario: Ask." in run.discoveries[0].claim
    assert (run.status, run.warnings[0]) == ("partial", "report: finding 1 is not an object; skipped")
    assert "do not fit the skill's schema" in run.warnings[1]


@needs_public_data
def test_a_real_audit_gives_its_ten_findings():
    run = run_of(ROOT / "harness/cloudflare/google-signin-run-1.findings.json")
    assert [discovery.severity for discovery in run.discoveries] == ["medium"] * 4 + ["low"] * 6
    assert (run.discoveries[0].cwe, len(run.discoveries[0].exhibits), run.verifications) == ((287,), 3, ())
