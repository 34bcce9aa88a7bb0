import json

import pytest

from tests.verifier.readers.reading import read_saved


def run_with(invocation, *rules):
    run = {"tool": {"driver": {"name": "lint", "rules": rules}}, "results": [], "invocations": [invocation]}
    return read_saved("a.sarif", json.dumps({"version": "2.1.0", "runs": [run]}).encode()).runs[0]


def test_a_rule_is_off_by_its_invocations_setting_or_else_by_its_default():
    rules = [{"id": name, "defaultConfiguration": {"enabled": name in "ab"}} for name in "abcd"]
    overrides = [{"descriptor": {"id": name}, "configuration": {"enabled": name == "c"}} for name in "bc"]
    assert run_with({"ruleConfigurationOverrides": overrides}, *rules, {"id": "e"}).rules_off == ("b", "d")


@pytest.mark.parametrize(("kind", "status"), [("Execution", "completed"), ("Configuration", "partial")])
def test_an_error_in_the_tools_settings_is_about_the_whole_run_though_it_names_a_file(kind, status):
    place = {"physicalLocation": {"artifactLocation": {"uri": "rules.yml"}}}
    error = {"level": "error", "message": {"text": "Bad."}, "locations": [place]}
    assert run_with({"executionSuccessful": True, f"tool{kind}Notifications": [error]}).status == status


def test_the_working_directory_is_read_as_a_path():
    assert run_with({"workingDirectory": {"uri": "file:///ci/shop/api/"}}).scanned_in == "/ci/shop/api"
