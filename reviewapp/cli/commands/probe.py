import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click
from msgspec import to_builtins

from reviewapp.cli.terminal import ExitStatus, note, print_json, say, warn
from verifier.probes.calibration import calibrate
from verifier.probes.outcome import outcome_of
from verifier.probes.probe import Probe
from verifier.probes.probe_file import read_probe_file
from verifier.probes.runner import TIMEOUT_SECONDS, run_probes
from verifier.probes.target import ProbeTarget, read_target
from verifier.probes.variables import variable_names
from verifier.probes.vocabulary import ProbeVerdict
from verifier.text import count


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--target", metavar="URL", help="The one site to send the probes to. You must be allowed to test it.")
@click.option("--calibrate", "calibrating", is_flag=True, help="Try the probes on three loopback targets instead.")
@click.option("--timeout", default=TIMEOUT_SECONDS, metavar="SECONDS", show_default=True, help="For each probe.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, which uploads as the test's results.")
def command(file: Path, target: str | None, calibrating: bool, timeout: float, as_json: bool) -> None:
    """Run a runtime test's HTTP probes against one target. Needs no database.

    ${NAME} in a probe is filled from the environment. Exits with 2 for bad input, and 3 if a probe is inconclusive
    or fails its calibration.
    """
    if calibrating == (target is not None):
        raise click.UsageError("Give either --target URL or --calibrate.")
    if not 0 < timeout <= 3600:
        raise click.UsageError("--timeout must be above 0 and at most 3600 seconds.")
    read = read_probe_file(file)
    for warning in read.warnings:
        warn(warning)
    for probe in read.probes:
        if probe.manual:
            note(f"Probe {probe.number} is manual, and is left to you: {probe.observable}")
    if target is None:
        clean = _calibrate(read.probes, as_json)
    else:
        clean = _run(read.probes, read_target(target), timeout, as_json)
    sys.exit(ExitStatus.DONE if clean else ExitStatus.NOT_CLEAN)


def _run(probes: Sequence[Probe], target: ProbeTarget, timeout: float, as_json: bool) -> bool:
    if names := [name for name in variable_names(probes) if os.environ.get(name)]:
        note(f"From the environment: {', '.join(names)}")
    run = run_probes(probes, target, os.environ, timeout)
    outcome = outcome_of(probes, run.by_number)
    if as_json:
        print_json({**to_builtins(run), "test": to_builtins(outcome)})
    else:
        kinds = {probe.number: probe.kind for probe in probes}
        for each in run.results:
            colour = "yellow" if each.outcome is ProbeVerdict.INCONCLUSIVE else None
            say(f"{each.probe:>3}  {kinds[each.probe]:<16}  {each.outcome:<12}  {each.why}", fg=colour)
        say()
        say(f"Test against {run.target}: {outcome.result}. {outcome.reason}", bold=True)
    return ProbeVerdict.INCONCLUSIVE not in run.by_number.values()


def _calibrate(probes: Sequence[Probe], as_json: bool) -> bool:
    calibrations = calibrate(probes)
    passed = sum(each.passed for each in calibrations)
    if as_json:
        print_json({"calibration": to_builtins(calibrations)})
    else:
        for each in calibrations:
            say(
                f"{each.probe:>3}  {'ok' if each.passed else 'FAILED':<6}  {each.why}",
                fg=None if each.passed else "red",
            )
        say()
        say(f"Calibration: {passed} of {count(len(calibrations), 'probe')} passed.", bold=True)
    return passed == len(calibrations)
