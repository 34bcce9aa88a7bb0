import gzip
import json

import pytest

from tests.verifier.readers.reading import SAMPLES, edited, read_saved, run_of, sample, zipped
from verifier.readers import read_report
from verifier.readers.unpacking import open_path

SARIF = (SAMPLES / "scan.sarif").read_bytes()
CLAUDE = (SAMPLES / "claude.json").read_bytes()


def runs_of(files):
    return read_saved("all.zip", zipped(files)).runs


def with_files(folder, files):
    """A sample folder's runs, with these files added."""
    paths = (path for path in (SAMPLES / folder).rglob("*") if path.is_file())
    return runs_of({path.relative_to(SAMPLES / folder).as_posix(): path.read_bytes() for path in paths} | files)


def test_a_folder_of_reports_gives_a_run_for_each_tool_and_names_what_is_no_report():
    others = {"README.md": "Hi", "._b.json": "\0", "node_modules/x.json": "{", "scan.log": ""}
    runs = runs_of({"a.sarif.gz": gzip.compress(SARIF), "b.json": CLAUDE} | others)
    assert [(run.tool.name, run.status) for run in runs] == [
        ("Scanner", "completed"),
        ("Claude Code security review", "completed"),
    ]
    assert runs[0].warnings == (
        "left out all.zip/._b.json, all.zip/README.md, all.zip/node_modules and 1 more (not a report)",
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("other.json", '{"hits": [{"what": "A shell"}]}'),
        ("other.json", "{}"),
        ("other.json", "[]"),
        ("other.csv", "what,how bad\nA shell,very\n"),
        ("zap.xml", "<report/>"),
        ("secrets.jsonl", "{}"),
        ("audit.md", "# A shell"),
        ("more.zip", "PK"),
        ("report", SARIF),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_is_not_read_makes_every_run_partial(name, content):
    runs = runs_of({"a.sarif": SARIF, "claude/b.json": CLAUDE, name: content})
    assert [run.status for run in runs] == ["partial", "partial"]
    assert runs[0].warnings[0].startswith(f"all.zip/{name} was not read and may hold findings")


def test_a_broken_file_in_a_folder_makes_its_runs_partial():
    (run,) = runs_of({"a.sarif": SARIF, "b.sarif": SARIF[:99]})
    assert run.status == "partial"
    assert run.warnings == ("all.zip/b.sarif is cut off: its JSON ends before it is complete; skipped",)


@pytest.mark.parametrize("target", ["scan.sarif", "codex"])
def test_a_link_that_leads_out_of_the_folder_is_not_read(tmp_path, target):
    (tmp_path / "a.sarif").write_bytes(SARIF)
    (tmp_path / "b.sarif").symlink_to(SAMPLES / target)
    assert run_of(tmp_path).status == "partial"


def test_taking_the_unread_file_out_makes_another_report():
    with_it, without = (read_saved("all.zip", zipped({"a.sarif": SARIF} | more)) for more in ({"zap.xml": ""}, {}))
    assert with_it.sha256 != without.sha256


def test_a_folder_that_is_repacked_from_its_documents_gives_the_same_report(tmp_path):
    for name, content in {"a.sarif": SARIF, "zap.html": b"<report/>", "README.md": b"Hi"}.items():
        (tmp_path / name).write_bytes(content)
    files = {each.name.removeprefix("all/"): each.data for each in open_path(tmp_path, "all").documents}
    assert files["zap.html"] == b""
    assert read_saved("all", zipped(files)) == read_report(tmp_path, name="all")


def test_a_harnesss_drafts_and_test_inputs_are_not_read():
    findings = (SAMPLES / "cloudflare/findings.json").read_bytes()
    drafts = {"agents/a/candidates.json": '[{"title": "T", "severity": "low"}]', "agents/a/payload.json": "{"}
    (run,) = runs_of({"findings.json": findings} | drafts)
    assert (run.status, len(run.discoveries)) == ("completed", 3)
    assert run.warnings[0] == "left out agents/a/candidates.json, agents/a/payload.json (a harness's working file)"


@pytest.mark.parametrize(
    ("folder", "names"),
    [
        ("codex", ["report.md", "artifacts/discovery/work.jsonl", "findings/read/poc/run.py", "exports/a.json"]),
        ("cloudflare", ["REPORT.md", "agents/a/run.py"]),
        ("strix", ["penetration_test_report.md", "vulnerabilities/vuln-0001.md", "events.jsonl", ".state/a.db"]),
        ("deepsec", ["INFO.md", "config.json", "tech.json", "setup/setup-state.json", "reports/report.json"]),
    ],
)
def test_a_harnesss_own_files_are_harmless_and_no_others(folder, names):
    own = dict.fromkeys(names, "{}")
    assert [run.status for run in with_files(folder, own)] == ["completed"]
    for other in ("zap.xml", "other.json", "pentest/audit.md"):
        assert [run.status for run in with_files(folder, own | {other: "{}"})] == ["partial"]


def test_findings_in_an_unknown_shape_do_not_leave_a_clean_audit(tmp_path):
    files = {"findings.json": {"hits": [1]}, "coverage-ledger.json": [{"coverage_id": "a", "status": "covered"}]}
    assert run_of(edited(tmp_path, "cloudflare", files)).status == "partial"


def test_one_harnesss_working_folder_hides_nothing_of_another_tool():
    assert len(runs_of({"b.json": CLAUDE, "artifacts/a.sarif": SARIF})) == 2
    record = json.dumps(sample("deepsec/files/log.php.json") | {"filePath": "agents/a.php"})
    (run,) = with_files("deepsec", {"files/agents/a.php.json": record})
    assert [file.path for file in run.files] == ["agents/a.php", "log.php"]


def test_another_tools_sheet_in_a_harnesss_folder_is_no_copy(tmp_path):
    folder = edited(tmp_path, "codex", {"hosts.csv": (SAMPLES / "nessus.csv").read_text()})
    assert [run.tool.name for run in read_report(folder).runs] == ["Codex Security", "Nessus"]


def test_a_harnesss_own_sarif_is_a_copy():
    log = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Codex Security"}}, "results": []}]}
    (run,) = with_files("codex", {"exports/results.sarif": json.dumps(log)})
    assert (run.status, run.warnings) == ("completed", ("left out all.zip/exports/results.sarif (already filed)",))
