"""Semgrep and CodeQL call a scan successful, and only warn of a file that they could not analyse."""

import json

import pytest

from tests.verifier.readers.reading import read_saved


def read(name, text, **fields):
    notice = {"descriptor": {"id": name}, "level": "warning", "message": {"text": text}} | fields
    invocation = {"executionSuccessful": True, "toolExecutionNotifications": [notice]}
    run = {"tool": {"driver": {"name": "Scanner"}}, "results": [], "invocations": [invocation]}
    (run,) = read_saved("scan.sarif", json.dumps({"version": "2.1.0", "runs": [run]}).encode()).runs
    return run.status, [(gap.path, gap.kind) for gap in run.gaps]


@pytest.mark.parametrize(
    ("name", "text", "fields"),
    [
        ("Syntax error", "Syntax error at line my app/run.py:12:\n `)` was unexpected", {}),
        ("Other syntax error", "Other syntax error at line my app/run.py:1:\n Failure", {}),
        ("Timeout", "Timeout when running rules.slow on my app/run.py:\n ", {}),
        (
            "py/diagnostics/extraction-warnings",
            "A problem",
            {"locations": [{"physicalLocation": {"artifactLocation": {"uri": "my%20app/run.py"}}}]},
        ),
    ],
)
def test_the_file_is_a_gap(name, text, fields):
    assert read(name, text, **fields) == ("completed", [("my app/run.py", "failed")])


def test_such_a_failure_that_names_no_file_makes_the_run_partial():
    assert read("Out of memory", "The engine stopped early.") == ("partial", [])


def test_any_other_warning_changes_nothing():
    assert read("deprecated", "The option --old is deprecated.") == ("completed", [])
