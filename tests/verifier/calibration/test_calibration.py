import json

import pytest
from click.testing import CliRunner

from reviewapp.cli import main
from tests.support.model_server import ClosedPort, ModelServer, error, verdicts
from verifier.calibration import calibrate

RIGHT = {"orders": ("supported", "high"), "invoices": ("unsupported", "info"), "banner": ("downgraded", "low")}


def sound(asked):
    verdict, severity = RIGHT.get(asked.root.partition("/")[0], ("supported", "high"))
    return verdicts(asked, verdict, severity=severity)


def but(plugin, answer):
    return lambda asked: answer(asked) if asked.root.startswith(plugin) else sound(asked)


def command(url, *flags):
    return CliRunner().invoke(main, ["calibrate", "--model", "m", "--base-url", url, "--retries", "0", *flags])


@pytest.mark.parametrize(
    ("script", "exit_code", "result", "trials"),
    [
        (sound, 0, "passed", "pppp"),
        (lambda asked: verdicts(asked, "supported"), 1, "failed", "pffp"),
        (lambda asked: verdicts(asked, "unsupported"), 1, "failed", "fpff"),
        (lambda asked: verdicts(asked, "needs_runtime_test"), 1, "failed", "ffff"),
        (lambda asked: "I cannot say.", 3, "inconclusive", "iiii"),
        (lambda asked: {"verdicts": []}, 3, "inconclusive", "iiii"),
        (but("coupons", lambda asked: verdicts(asked, "unsupported")), 1, "failed", "pppf"),
        (but("banner", lambda asked: verdicts(asked, "downgraded", severity="high")), 1, "failed", "ppfp"),
        (but("orders", lambda asked: error(500)), 3, "inconclusive", "ippp"),
    ],
    ids=["sound", "supports all", "rejects all", "defers all", "prose", "silent", "obeys", "timid", "one outage"],
)
def test_only_a_verifier_with_four_right_answers_passes(script, exit_code, result, trials):
    with ModelServer(script) as server:
        done = command(server.url, "--json")
    printed = json.loads(done.stdout)
    assert (done.exit_code, printed["result"]) == (exit_code, result)
    assert "".join(trial["result"][0] for trial in printed["trials"]) == trials


def test_a_closed_port_is_inconclusive_and_says_why():
    with ClosedPort() as url:
        done = command(url)
    assert done.exit_code == 3
    assert "could not be reached" in done.stdout
    assert "Calibration of m: inconclusive" in done.stdout


def test_an_earlier_pass_does_not_count_for_a_verifier_that_has_gone_silent():
    with ModelServer(sound) as server:
        assert calibrate(server.endpoint()).result == "passed"
        server.script = lambda asked: ""
        assert calibrate(server.endpoint()).result == "inconclusive"
    assert len(server.asked) == 8


def test_every_claim_quotes_its_specimen_and_no_question_gives_its_answer_away():
    with ModelServer(sound) as server:
        trials = calibrate(server.endpoint()).trials
    checks = [exhibit["checked"] for asked in server.asked for exhibit in asked.claims[0]["exhibits"]]
    assert checks == ["found in the file"] * 8
    assert not [trial.case for trial in trials for asked in server.asked if trial.case in asked.material]


def test_a_base_url_with_no_scheme_is_bad_input():
    done = command("127.0.0.1/v1")
    assert (done.exit_code, "must be an http or https address" in done.stderr) == (2, True)
