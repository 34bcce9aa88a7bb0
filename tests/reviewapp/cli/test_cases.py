"""Each case of several steps, imported step by step into one new project."""

import json
import shutil

import pytest
from click.testing import CliRunner

from findings.models import Project
from reviewapp import boot
from reviewapp.cli import main
from tests.reviewapp.cli.test_check import TESTS, cut_to
from tests.support.markup import unwrapped

pytestmark = pytest.mark.slow

CASES = sorted(case for case in (TESTS / "cases").iterdir() if (case / "2").exists())
GOOD = TESTS / "cases/moved-code/1"


@pytest.fixture
def proofdesk(db, monkeypatch):
    monkeypatch.setattr(boot, "ready", lambda *arguments, **options: None)
    return lambda *words: CliRunner().invoke(main, [*map(str, words), "--project", "p"], catch_exceptions=False)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_of_several_steps_gives_its_expected_values(proofdesk, case, tmp_path):
    case = shutil.copytree(case, tmp_path / case.name)  # In place, git would take each step for another service.
    expected = json.loads((case / "expected.json").read_text())
    expected.pop("about", None)
    for step in sorted(case.glob("[0-9]")):
        source = ["--source", step / "source"] if (step / "source").exists() else []
        result = proofdesk("import", *step.glob("report.*"), *source, "--json")
    exported = json.loads(proofdesk("export", "--format", "json").stdout)
    actual = {"exit": result.exit_code, "json": json.loads(result.stdout), "export": exported}
    assert cut_to(expected, actual) == expected


def test_import_prints_an_address_that_the_operator_can_open(proofdesk, client):
    address = proofdesk("import", GOOD / "report.sarif", "--source", GOOD / "source").stdout.split()[-1]
    client.force_login(Project.objects.get().memberships.get().user, "django.contrib.auth.backends.ModelBackend")
    assert "1</b> new" in unwrapped(client.get(address))


@pytest.mark.parametrize(
    ("content", "source", "cause"),
    [
        ("all fine", "source", "JSON"),
        ((GOOD / "report.sarif").read_text()[:200], "source", "cut off"),
        ('{"hello": 1}', "source", "format"),
        ("[" * 300 + "]" * 300, "source", "200"),
        ((GOOD / "report.sarif").read_text(), "lost", "lost"),
    ],
    ids=["not JSON", "cut off", "unknown format", "too deep", "missing folder"],
)
def test_bad_input_gets_one_message_and_stores_nothing(proofdesk, tmp_path, content, source, cause):
    (tmp_path / "scan.json").write_text(content)
    result = proofdesk("import", tmp_path / "scan.json", "--source", GOOD / source)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert cause in result.stderr
    assert not Project.objects.exists()


def test_one_bad_result_is_skipped_and_the_run_is_partial(proofdesk, tmp_path):
    report = json.loads((GOOD / "report.sarif").read_text())
    report["runs"][0]["results"].append("no result")
    (tmp_path / "scan.sarif").write_text(json.dumps(report))
    result = proofdesk("import", tmp_path / "scan.sarif", "--json")
    assert (result.exit_code, json.loads(result.stdout)["new"], json.loads(result.stdout)["status"]) == (
        3,
        1,
        "partial",
    )
    assert "result 2" in result.stderr


def test_attach_anchors_a_run_that_had_no_source(proofdesk):
    run = json.loads(proofdesk("import", GOOD / "report.sarif", "--json").stdout)["run"]
    assert "1 anchored" in proofdesk("attach", run, "--source", GOOD / "source").stdout
    assert "has no run 0" in proofdesk("attach", 0, "--source", GOOD / "source").stderr
