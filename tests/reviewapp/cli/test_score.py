import json

import pytest
from click.testing import CliRunner

from reviewapp import boot
from reviewapp.cli import main
from tests.support.scored import FILE, on, report

KEY = f"path,start_line,end_line,severity,finders\n{FILE},2,3,high,2\n{FILE},8,,medium,\n{FILE},30,,critical,1\n"


@pytest.fixture
def run(desk, monkeypatch):
    monkeypatch.setattr(boot, "ready", lambda: None)
    return lambda *words, given=None: CliRunner().invoke(main, [*map(str, words), "--project", "shop"], input=given)


def test_score_prints_the_fixed_fields(desk, run):
    report(desk, on(3), on(8), on(9), on(10))
    other = report(desk, on(30), tool="other")
    printed = json.loads(run("score", "--key", "-", "--json", given=KEY).stdout)
    assert [printed[name] for name in ("answers", "found", "recall", "precision", "value")] == [3, 3, 1, 0.6, 17.5]
    assert [(each["tool"], each["value"]) for each in printed["reviewers"]] == [("other", 10), ("tiny", 7.5)]
    assert "33% (1 of 3)" in run("score", "--key", "-", "--run", other.pk, given=KEY).stdout
    assert desk.project.answer_keys.count() == 1


def test_precision_without_findings_is_null(run):
    printed = json.loads(run("score", "--key", "-", "--json", given=KEY).stdout)
    assert (printed["recall"], printed["precision"]) == (0, None)


def test_a_bad_key_exits_with_2_and_stores_nothing(desk, run, tmp_path):
    failures = [run("score", "--key", tmp_path / "none.csv"), run("score", "--key", "-", given="path\n")]
    assert [(each.exit_code, each.stderr.count("\n")) for each in failures] == [(2, 1)] * 2
    assert not desk.project.answer_keys.exists()


def test_an_agent_keeps_the_log_by_command_and_has_no_way_to_close(desk, run):
    assert run("experiment", "open", "Shorter", "--hypothesis", "Cheaper.").stdout == "1\n"
    assert run("experiment", "attach", 1, report(desk, on(2)).pk).exit_code == 0
    assert run("experiment", "propose", 1, "KEEP", "--reason", "Half the tokens.").exit_code == 0
    assert run("experiment", "close", 1).exit_code == 2
    assert run("experiment", "list", "--search", "half").stdout.split() == ["1", "open", "Shorter"]
    assert [entry["kind"] for entry in json.loads(run("experiment", "show", 1).stdout)["entries"]] == [
        "attach",
        "propose",
    ]
    assert "the command line proposed: keep" in run("experiment", "export").stdout
