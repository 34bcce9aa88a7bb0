"""The demo's five specimens through a whole review. The scripted model makes the claims of the demo's run file."""

import json
from pathlib import Path

import pytest

import reviewapp
from tests.support.model_server import CLEAN, ModelServer, findings, needs_context, verdicts
from verifier.checking import check_run
from verifier.review import Asking, Options, review
from verifier.sources import open_source
from verifier.subjects.code import Code

DEMO = Path(reviewapp.__file__).parent / "demo"
CLAIMS = {each["id"]: each for each in json.loads((DEMO / "run.json").read_text())["discoveries"]}
LOGGER, AJAX = "quillcache/includes/class-logger.php", "tidepool-forms/includes/ajax.php"
VENDORED, TEMPLATE = "tidepool-forms/vendor/sheetsmith/sheetsmith.php", "tidepool-forms/templates/form.php"
REST, BOOTSTRAP = "lanternstock/includes/rest.php", "tidepool-forms/bootstrap.php"
GATEWAY = {"type": "outside_boundary", "assertion": "The gateway strips the header.", "hints": ["feed.php"]}


def model(asked):
    if asked.kind == "verify":
        return verdicts(asked, {AJAX: "needs_runtime_test", VENDORED: "downgraded"}.get(asked.root, "supported"))
    if asked.root == LOGGER:
        return findings(CLAIMS["D1"]) if len(asked.files) > 1 else needs_context()
    if asked.root == TEMPLATE:
        return CLEAN if "esc_html( $attributes" in asked.material else findings(CLAIMS["D4"])
    if asked.root == REST:
        return needs_context(unknowns=[GATEWAY])
    return findings(CLAIMS[ref]) if (ref := {AJAX: "D2", VENDORED: "D3"}.get(asked.root)) else CLEAN


@pytest.fixture(scope="module")
def outcome():
    source = open_source(DEMO / "source")
    with ModelServer(model) as server:
        done = review(source, Options(callers=True), Asking(reviewer=server.endpoint(), verifier=server.endpoint()))
    checked = check_run(done.run, source)
    reviews = {asked.root: asked for asked in server.of_kind("review")}
    return {finding.discovery.root: finding for finding in checked.findings}, checked.run, reviews


def test_the_log_disclosure_needs_the_main_file_and_its_dropped_digits_are_repaired(outcome):
    found, run, reviews = outcome
    sink = next(each for each in found[LOGGER].exhibits if each.role == "sink")
    assert (run.status, list(reviews[LOGGER].files)) == ("completed", [LOGGER, "quillcache/quillcache.php"])
    assert (sink.claimed, sink.lines, sink.rule) == ((13, 13), (113, 113), "dropped_digits")
    assert (Code().lacks(found[LOGGER].exhibits, LOGGER), found[LOGGER].verifications[0].independence) == (
        [],
        "same_model",
    )


def test_the_nonce_without_a_capability_goes_to_a_tester(outcome):
    _, run, _ = outcome
    assert [(each.type, each.consumer) for each in run.unknowns if each.path == AJAX] == [
        ("needs_runtime_test", "tester")
    ]


def test_the_vendored_function_is_labelled_and_does_not_stand_alone(outcome):
    found, _, reviews = outcome
    assert f'"{VENDORED}": root, the file under review; vendored' in reviews[VENDORED].about
    assert Code().lacks(found[VENDORED].exhibits, VENDORED) == ["an entrypoint or registration"]


def test_the_templates_false_alarm_is_filed_with_the_opinion_of_the_file_that_includes_it(outcome):
    found, _, reviews = outcome
    opinion = found[TEMPLATE].verifications[0]
    assert list(reviews[TEMPLATE].files) == [TEMPLATE, BOOTSTRAP]
    assert (opinion.verifier, opinion.verdict) == ("second question", "unsupported")


def test_authorisation_in_another_service_goes_to_its_owner_and_gets_no_more_source(outcome):
    _, run, reviews = outcome
    assert [(each.type, each.consumer, each.hints) for each in run.unknowns if each.path == REST] == [
        ("outside_boundary", "owner of the other system", ())
    ]
    assert REST not in reviews
