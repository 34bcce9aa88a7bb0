import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from reviewapp.cli import main
from verifier.errors import BadInput
from verifier.probes.freezing import probes_digest
from verifier.probes.probe import Probe
from verifier.probes.probe_file import write_probe_file
from verifier.probes.results import read_results
from verifier.probes.vocabulary import ProbeKind

FROZEN = [
    Probe(number=1, path="/log", reproduced_if="CANARY"),
    Probe(number=2, kind=ProbeKind.MUST_BE_ALLOWED, path="/own", headers={"Cookie": "${C}"}, reproduced_if="CANARY"),
    Probe(number=3, kind=ProbeKind.VISIBILITY, observable="The owner is told."),
]
COOKIE = "session=f00dfeed"


@pytest.fixture
def probe(tmp_path):
    def run(*flags, content=None, cookie=COOKIE):
        (tmp_path / "p.json").write_bytes(content or write_probe_file(FROZEN))
        return CliRunner().invoke(main, ["probe", str(tmp_path / "p.json"), *flags], env={"C": cookie})

    return run


@pytest.fixture
def site(serve):
    return serve({"/log": (403, ""), "/own": (200, f"{COOKIE} CANARY", {"Set-Cookie": "fresh=c0ffee"})})


def test_it_prints_each_result_and_the_tests_outcome(probe, site):
    done = probe("--target", site.address)
    assert done.exit_code == 0
    assert done.stdout.splitlines() == [
        "  1  claim             control_held  The target refused with HTTP 403.",
        "  2  must_be_allowed   reproduced    The marker is in the reply (HTTP 200).",
        "",
        f"Test against {site.address}: control_held. Probe 1 (claim) was refused. "
        "Probe 2 (must be allowed) got through, as it must.",
    ]
    assert done.stderr == "Probe 3 is manual, and is left to you: The owner is told.\nFrom the environment: C\n"


def test_an_inconclusive_probe_exits_with_3(probe, closed):
    assert probe("--target", closed).exit_code == 3


@pytest.mark.parametrize(("flags", "cookie"), [((), COOKIE), (("--json",), COOKIE), ((), f"{COOKIE}\nX: y")])
def test_no_cookie_or_password_reaches_the_output(probe, site, flags, cookie):
    done = probe("--target", site.address.replace("//", "//ada:hunter2@"), *flags, cookie=cookie)
    assert done.output
    assert [secret for secret in ("f00dfeed", "c0ffee", "hunter2", "YWRh") if secret in done.output] == []


def test_a_password_in_the_target_is_sent_as_basic_authentication(probe, site):
    probe("--target", site.address.replace("//", "//ada:hunter2@"))
    assert site.seen[0].headers["Authorization"] == "Basic YWRhOmh1bnRlcjI="


def test_bad_usage_and_an_unset_variable_exit_with_2_and_send_nothing(probe, site):
    runs = [probe(), probe("--calibrate", "--target", site.address), probe("--target", site.address, cookie=None)]
    runs.append(probe("--target", site.address, "--timeout", "nan"))
    assert ([(done.exit_code, done.stdout) for done in runs], site.seen) == ([(2, "")] * 4, [])


def test_the_output_reads_back_as_the_frozen_probes_results(probe, site):
    run = read_results("out.json", probe("--target", site.address, "--json").stdout.encode("utf-16"), FROZEN)
    assert (run.digest, run.target) == (probes_digest(FROZEN), site.address)
    assert run.by_number == {1: "control_held", 2: "reproduced"}


def test_an_edited_file_does_not_pass_as_the_frozen_one(probe, site):
    done = probe("--target", site.address, "--json", content=write_probe_file(FROZEN).replace(b"/log", b"/own"))
    assert "edited after they were frozen" in done.stderr
    with pytest.raises(BadInput, match="other probes"):
        read_results("out.json", done.stdout_bytes, FROZEN)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([(1, "reproduced")], "one result for each"),
        ([(1, "reproduced"), (1, "reproduced"), (2, "reproduced")], "one result for each"),
        ([(1, "reproduced"), (2, "reproduced"), (3, "reproduced")], "one result for each"),
        ([(1, "argued"), (2, "reproduced")], "each result needs"),
    ],
)
def test_output_that_skips_repeats_or_adds_a_probe_is_refused(answers, cause):
    results = [{"probe": number, "outcome": outcome} for number, outcome in answers]
    data = json.dumps({"digest": probes_digest(FROZEN), "target": "http://a.invalid", "results": results}).encode()
    with pytest.raises(BadInput, match=cause):
        read_results("out.json", data, FROZEN)


def test_sound_probes_pass_calibration_without_their_variables(probe):
    done = probe("--calibrate", "--json", cookie=None)
    first = json.loads(done.stdout)["calibration"][0]
    assert done.exit_code == 0
    assert (first["closed"], first["grants"], first["refuses"]) == ("inconclusive", "reproduced", "control_held")


@pytest.mark.parametrize(
    ("fields", "target"),
    [
        ({}, "grants everything"),
        ({"reproduced_if": "CANARY", "method": "HEAD"}, "grants everything"),
        ({"reproduced_if": "<html"}, "refuses everything"),
        ({"reproduced_if": "log", "held_if": ["no log for you"]}, "refuses everything"),
    ],
)
def test_a_probe_that_cannot_tell_the_targets_apart_fails_calibration(probe, fields, target):
    done = probe("--calibrate", content=json.dumps({"probes": [{"path": "/", **fields}]}).encode())
    assert done.exit_code == 3
    assert f"FAILED  Against a target that {target}" in done.stdout


def test_a_calibration_or_a_probe_file_does_not_upload_as_results(probe):
    with pytest.raises(BadInput, match="is a calibration"):
        read_results("out.json", probe("--calibrate", "--json").stdout_bytes, FROZEN)
    with pytest.raises(BadInput, match="is not the output"):
        read_results("p.json", write_probe_file(FROZEN), FROZEN)


def test_the_command_loads_no_django():
    code = "import sys, reviewapp.cli.commands.probe; print('django' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
