"""Results go to stdout; progress and warnings to stderr. Control characters in reports' text are neutralised."""

import sys
from enum import IntEnum
from typing import NoReturn

import click

from verifier.text import one_line, visible


class ExitStatus(IntEnum):
    DONE = 0
    REFUSED = 1  # `check` refused an exhibit.
    BAD_INPUT = 2
    NOT_CLEAN = 3  # The result is stored, but is partial or failed. Takes precedence over 1.
    NEW_FINDINGS = 4  # `import --fail-on`. Takes precedence over 3.


def say(line: str = "", *, fg: str | None = None, bold: bool | None = None, dim: bool | None = None) -> None:
    click.secho(one_line(visible(line)), fg=fg, bold=bold, dim=dim)


def note(line: str) -> None:
    click.echo(one_line(visible(line)), err=True)


def warn(line: str) -> None:
    note(f"warning: {line}")


def print_json(value: object) -> None:
    import json

    click.echo(json.dumps(value, indent=2))


def fail(message: str, status: ExitStatus = ExitStatus.BAD_INPUT) -> NoReturn:
    note(f"error: {message}")
    sys.exit(status)
