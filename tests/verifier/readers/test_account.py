import pytest

from tests.verifier.readers.reading import run_of
from verifier.readers.account import Harmless, joined_status
from verifier.readers.filing import Filing
from verifier.report import Discovery, Tool
from verifier.vocabulary import RunStatus


def run_after(file_one, findings=1):
    filing = Filing("acme.json")
    filing.each("acme.json", [{}] * findings, file_one)
    return filing.run(Tool("Acme"), "Acme")


def test_a_finding_that_a_reader_ignores_makes_the_run_partial():
    run = run_after(lambda filing, item: None)
    assert (run.status, run.warnings) == ("partial", ("acme.json: finding 1 was not understood; skipped",))


@pytest.mark.parametrize(
    "file_one",
    [lambda filing, item: filing.add(Discovery(id="", title="T")), lambda filing, item: filing.ask("Who calls it?")],
)
def test_a_finding_that_is_filed_leaves_the_run_completed(file_one):
    run = run_after(file_one)
    assert (run.status, run.warnings) == ("completed", ())


def test_what_is_harmless_is_named_in_one_warning_for_each_reason():
    run = run_after(lambda filing, item: filing.leave_out("a check", Harmless.NO_FINDING), findings=5)
    assert run.status == "completed"
    assert run.warnings == ("acme.json: left out a check, a check, a check and 2 more (not a finding)",)


def test_sarif_names_the_results_that_it_leaves_out():
    result = {"message": {"text": "M"}}
    run = run_of({"version": "2.1.0", "runs": [{"results": [result, result, result | {"kind": "pass"}]}]})
    assert (run.status, len(run.discoveries)) == ("completed", 1)
    assert run.warnings == ("report: left out result 2 (already filed)", "report: left out result 3 (not a finding)")


@pytest.mark.parametrize(
    ("parts", "status"),
    [
        ("completed completed", "completed"),
        ("completed partial", "partial"),
        ("completed failed", "partial"),
        ("partial failed", "partial"),
        ("failed failed", "failed"),
    ],
)
def test_a_run_made_of_several_is_completed_only_if_all_are(parts, status):
    assert joined_status(map(RunStatus, parts.split())) == status
