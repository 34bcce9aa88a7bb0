import json

import pytest

from tests.verifier.readers.reading import SAMPLES, places, run_of, sample, verdicts

KEPT = sample("claude.json")["findings"]


def test_a_finding_is_titled_by_its_first_sentence_and_cites_one_line():
    run = run_of(SAMPLES / "claude.json")
    found = run.discoveries[0]
    assert (found.title, found.rule, found.severity) == ("Any file can be read.", "path_traversal", "high")
    assert places(found) == [("sink", "log.php", "5", "")]
    assert found.claim.endswith("Exploit scenario: Ask for a canary.")
    assert (run.status, run.tool.rewords) == ("completed", True)


def test_the_models_filter_gives_verdicts_and_a_fixed_rule_only_suppresses():
    run = run_of(SAMPLES / "claude.json")
    assert verdicts(run) == {"F1": "supported", "F2": "unsupported"}
    assert [discovery.suppressed for discovery in run.discoveries] == [False, False, True]


@pytest.mark.parametrize("why", ["Claude API failed: timeout", "Claude filtering disabled"])
def test_a_filter_that_did_not_run_supports_nothing(why):
    assert verdicts(run_of([KEPT[0] | {"_filter_metadata": {"confidence_score": 10, "justification": why}}])) == {}


@pytest.mark.parametrize(
    ("report", "status"),
    [
        ({"error": "Security audit failed"}, "failed"),
        ({"error": None}, "failed"),
        ({"findings": [], "analysis_summary": {"review_completed": False}}, "failed"),
        ({"findings": KEPT, "analysis_summary": {"review_completed": False}}, "partial"),
        ({"findings": [], "analysis_summary": {"review_completed": True}}, "completed"),
    ],
)
def test_a_review_is_clean_only_if_it_completed(report, status):
    assert run_of(report).status == status


@pytest.mark.parametrize(
    ("results", "findings", "expected"),
    [({"error": "No key"}, [], ("failed", 0)), (sample("claude.json"), KEPT, ("completed", 3))],
)
def test_the_actions_two_files_are_one_run(tmp_path, results, findings, expected):
    (tmp_path / "claudecode-results.json").write_text(json.dumps(results))
    (tmp_path / "findings.json").write_text(json.dumps(findings))
    run = run_of(tmp_path)
    assert (run.status, len(run.discoveries)) == expected
