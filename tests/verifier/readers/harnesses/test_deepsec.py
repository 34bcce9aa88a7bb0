import json

import pytest

from tests.verifier.evidence import Files
from tests.verifier.readers.reading import SAMPLES, edited, places, run_of, sample, verdicts
from verifier.checking import check_run
from verifier.errors import BadInput
from verifier.sources import open_source

RECORD = sample("deepsec/files/log.php.json")


def test_a_data_folder_gives_findings_the_examined_files_and_the_model():
    run = run_of(SAMPLES / "deepsec")
    flaw, bug = run.discoveries
    assert (run.status, run.tool.model, [file.path for file in run.files]) == ("completed", "claude-opus", ["log.php"])
    assert places(flaw) == [("sink", "log.php", "4-5", ""), ("context", "log.php", "2", "")]
    assert (bug.severity, bug.flags) == ("low", ("deepsec calls this a bug, not a vulnerability.",))


def test_revalidating_only_some_findings_is_an_accepted_pass():
    flaw, bug = check_run(run_of(SAMPLES / "deepsec"), None).findings
    (check,) = flaw.verifications
    assert (check.verdict, check.severity, check.independence) == ("downgraded", "medium", "other_family")
    assert bug.verifications == ()


@pytest.mark.parametrize(
    ("word", "verdict"),
    [
        ("true-positive", {"F1": "supported"}),
        ("false-positive", {"F1": "unsupported"}),
        ("fixed", {"F1": "unsupported"}),
        ("uncertain", {"F1": "needs_runtime_test"}),
        ("perhaps", {}),
    ],
)
def test_each_of_its_verdicts_has_a_meaning(word, verdict):
    assert verdicts(run_of(RECORD | {"findings": [{"title": "T", "revalidation": {"verdict": word}}]})) == verdict


@pytest.mark.parametrize(("digest", "status"), [(RECORD["fileHash"], "located"), ("0" * 64, "changed")])
def test_lines_count_only_in_the_file_that_it_hashed(digest, status):
    checked = check_run(run_of(RECORD | {"fileHash": digest}), open_source(SAMPLES / "source"))
    assert checked.statuses() == {status: 3}


@pytest.mark.parametrize(
    ("record", "kind"),
    [
        ({"status": "pending"}, "unexamined"),
        ({"status": "error"}, "failed"),
        ({"analysisHistory": [{"refusal": {"refused": True}}]}, "failed"),
    ],
)
def test_a_file_that_was_not_analysed_is_a_gap_and_the_run_is_not_clean(tmp_path, record, kind):
    record = RECORD | {"filePath": "b.php", "findings": []} | record
    run = run_of(edited(tmp_path, "deepsec", {"files/b.php.json": record}))
    assert (run.status, [(gap.path, gap.kind) for gap in run.gaps]) == ("partial", [("b.php", kind)])
    assert run_of(record).status == "failed"


@pytest.mark.parametrize(("ref", "status"), [("20270101", "partial"), ("20250101", "completed")])
def test_only_the_last_stages_crash_counts(tmp_path, ref, status):
    stage = {"runId": ref, "projectId": "shop", "phase": "error"}
    assert run_of(edited(tmp_path, "deepsec", {"runs/other.json": stage})).status == status


def test_an_export_gives_the_findings_words_without_its_owners():
    page = "## Owners\n\nkim@example.org\n\n## Finding\n\nIt leaks.\n\n## Top contributors\n\nkim@example.org"
    metadata = {"filePath": "a.ts", "lineNumbers": [3], "severity": "HIGH", "vulnSlug": "leak"}
    (found,) = run_of([{"title": "[HIGH] A leak", "description": page, "metadata": metadata}]).discoveries
    assert (found.title, found.claim, found.severity, found.rule) == ("A leak", "It leaks.", "high", "leak")
    assert places(found) == [("sink", "a.ts", "3", "")]


@pytest.mark.parametrize(("project", "findings"), [("shop", 2), ("blog", 3)])
def test_an_export_is_left_out_only_beside_the_records_that_it_repeats(tmp_path, project, findings):
    export = [{"title": "A leak", "metadata": {"projectId": project, "filePath": "a.ts", "vulnSlug": "leak"}}]
    run = run_of(edited(tmp_path, "deepsec", {"export.json": export}))
    assert (run.status, run.scope, len(run.discoveries)) == ("completed", "", findings)


def test_a_record_that_names_no_file_is_not_understood(tmp_path):
    assert run_of(edited(tmp_path, "deepsec", {"files/b.json": RECORD | {"filePath": None}})).status == "partial"


def test_a_revalidation_is_not_the_files_analysis():
    later = {"phase": "revalidate", "model": "gpt-5", "investigatedAt": "2026-08-11T00:00:00Z"}
    run = run_of(RECORD | {"analysisHistory": [*RECORD["analysisHistory"], later | {"refusal": {"refused": True}}]})
    assert (run.status, run.tool.model) == ("completed", "claude-opus")
    assert check_run(run, None).findings[0].verifications[0].independence == "other_family"


def test_a_finished_revalidation_hides_no_crash_before_it(tmp_path):
    crash = {"runId": "20270101", "projectId": "shop", "type": "scan", "phase": "error"}
    done = crash | {"runId": "20270102", "type": "revalidate", "phase": "done"}
    assert run_of(edited(tmp_path, "deepsec", {"runs/a.json": crash, "runs/b.json": done})).status == "partial"


def test_a_verdict_says_when_it_overwrote_the_severity():
    run = run_of(RECORD | {"findings": [RECORD["findings"][0] | {"severity": "MEDIUM"}]})
    (opinion,) = run.verifications[0].opinions
    assert (run.discoveries[0].severity, opinion.verdict) == ("medium", "supported")
    assert "deepsec overwrote the one that was first claimed" in opinion.rationale


@pytest.mark.parametrize(("added", "status"), [("", "located"), ("exit;\r\n", "changed")])
def test_its_hash_is_of_the_text_with_lf_line_ends(added, status):
    source = Files({"log.php": (SAMPLES / "source/log.php").read_text().replace("\n", "\r\n") + added})
    checked = check_run(run_of(RECORD), source)
    assert checked.statuses() == {status: 3}
    assert (checked.run.files[0].sha256 == source.sha256("log.php")) is (status == "located")


@pytest.mark.parametrize(
    ("scanned", "status", "exhibits", "examined"),
    [("2026-08-10T04:00:00Z", "completed", "located", 1), ("2026-08-11T00:00:00Z", "partial", "no_source", 0)],
)
def test_a_hash_that_was_renewed_after_the_analysis_proves_nothing(scanned, status, exhibits, examined):
    checked = check_run(run_of(RECORD | {"lastScannedAt": scanned}), open_source(SAMPLES / "source"))
    assert (checked.run.status, checked.statuses(), len(checked.run.files)) == (status, {exhibits: 3}, examined)


def test_a_new_analysis_vouches_only_for_the_lines_of_its_own_findings():
    history = [{"runId": f"p{day}", "investigatedAt": f"2026-08-0{day}T00:00:00Z"} for day in (1, 3)]
    findings = [{"title": "T", "lineNumbers": [4], "producedByRunId": run} for run in ("p1", "p3", None)]
    record = RECORD | {"lastScannedAt": "2026-08-02T00:00:00Z", "analysisHistory": history, "findings": findings}
    checked = check_run(run_of(record), open_source(SAMPLES / "source"))
    assert checked.run.status == "completed"
    assert [each.exhibits[0].status for each in checked.findings] == ["no_source", "located", "no_source"]


@pytest.mark.parametrize("echo", ["", "\n> shop@1.0.0 deepsec\n> deepsec export\n\n"])
def test_an_export_to_standard_output_is_read_without_its_banner(echo):
    export = [{"title": "A leak", "metadata": {"filePath": "a.ts", "lineNumbers": [3], "vulnSlug": "leak"}}]
    banner = echo + "\x1b[1mExporting findings (json)\x1b[0m\n  Projects: shop\n  [shop] 1 finding(s)\n"
    printed = banner + json.dumps(export, indent=2)
    assert run_of(printed + "\n\nOwnership coverage:\n  with assignee: 0/1 (0%)\n") == run_of(export)
    with pytest.raises(BadInput, match="is cut off"):
        run_of(printed[:-9])
    with pytest.raises(BadInput, match="does not show that a scan ran"):
        run_of(banner + "[]\n")
