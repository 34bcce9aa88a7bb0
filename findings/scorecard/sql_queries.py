"""The rows that the scorecard counts. A figure and the list behind it read the same SQL, so they cannot differ.

Each population is a file in `sql/` that yields `finding_id` and some columns of text. Counting groups by those columns;
listing filters by them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.db import connection
from django.utils import timezone

from verifier.vocabulary import Severity

REVIEWER = ("tool", "model", "prompt", "run")
VERIFIER = ("judges", "verifier", "verifier_model", "verifier_prompt", "independence", "run")
COLUMNS = {
    "claims": (*REVIEWER, "rule", "outcome", "gate", "claimed", "decided", "rated"),
    "quotes": (*REVIEWER, "quote"),
    "repeats": (*REVIEWER, "drift"),
    "verdicts": (*VERIFIER, "disagrees", "latest", "ever_disagreed", "people", "tests"),
    "reasons": (*VERIFIER, "reason"),
    "decisions": ("took",),
    "backlog": ("age", "severity"),
    "tests": ("ended",),
}

_DAY = 24 * 60 * 60
SPANS = ("under a day", "1 to 7 days", "7 to 30 days", "30 to 90 days", "over 90 days")
_SPAN_ENDS = [days * _DAY for days in (1, 7, 30, 90)]

Where = Mapping[str, Sequence[str]]  # The values that each column may have.


@dataclass(frozen=True)
class View:
    """A whole project, or some of its runs, each by itself."""

    project_id: int
    runs: tuple[int, ...] | None = None

    def select(self, statement: str, **parameters: Any) -> list[tuple[Any, ...]]:
        parameters |= {
            "project": self.project_id,
            "runs": None if self.runs is None else list(self.runs),
            "severities": [severity.value for severity in Severity],
            "spans": list(SPANS),
            "span_ends": _SPAN_ENDS,
            "now": timezone.now(),
        }
        with connection.cursor() as cursor:
            cursor.execute(f"WITH {sql('prelude')}, {sql('opinions')} {statement}", parameters)
            return list(cursor.fetchall())


@cache
def sql(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def grouped(population: str) -> str:
    """A JSON array of the population's cells: each combination of its columns, with its number of rows as `n`."""
    columns = ", ".join(COLUMNS[population])
    return as_array(f"SELECT {columns}, count(*) AS n FROM ({sql(population)}) AS rows GROUP BY {columns}")


def as_array(statement: str) -> str:
    return f"(SELECT coalesce(json_agg(cell), '[]') FROM ({statement}) AS cell)"
