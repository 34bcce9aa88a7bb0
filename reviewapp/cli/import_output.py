"""Prints what an import or a review filed."""

import sys
from typing import NoReturn

from msgspec import to_builtins

from findings.importing.summary import ImportSummary
from reviewapp.cli.terminal import ExitStatus, note, print_json, say, warn
from verifier.text import count


def print_import_and_exit(result: ImportSummary, addresses: list[str], *, as_json: bool) -> NoReturn:
    """Ends the command with its status."""
    for mapping in result.mappings or ():
        note(mapping)
    for branch in result.branches:
        note(f"{branch} is not the project's main branch: the queue shows its own findings only on request.")
    for warning in result.warnings:
        warn(warning)
    if as_json:
        print_json(to_builtins(result))
    elif result.unchanged:
        say(f"Nothing changed: run {result.run} had the same report, source and flags.")
    else:
        counts = f"{result.new:,} new, {result.known:,} known, {result.gone:,} gone, {result.unreported:,} unreported"
        exhibits = ", ".join(f"{number:,} {status}" for status, number in result.exhibits.items()) or "none"
        runs = ", ".join(map(str, result.runs))
        lead = f"Run {runs} is" if len(result.runs) == 1 else f"Runs {runs} together are"
        say(f"{lead} {result.status}: {counts}. Exhibits: {exhibits}.")
    for address in addresses:
        (note if as_json else say)(address)
    if failing := result.failing:
        note(f"{count(failing, 'new finding')} at or above {result.fail_on}:")
        for finding in result.failing_findings or ():
            note(f"  #{finding.id} {finding.severity} {finding.path}: {finding.title}")
        sys.exit(ExitStatus.NEW_FINDINGS)
    sys.exit(ExitStatus.DONE if result.status == "completed" else ExitStatus.NOT_CLEAN)
