"""Reads a copy of FIRST's EPSS scores: a CSV, mostly gzipped. It is never fetched."""

import re
from datetime import date
from pathlib import Path
from typing import NamedTuple

from verifier.errors import BadInput
from verifier.readers import loose
from verifier.readers.table import read_table
from verifier.readers.unpacking import open_one

_COLUMNS = {"cve": ("cve id",), "epss": ("score", "epss score"), "percentile": ()}


class EpssScores(NamedTuple):
    scored_on: date | None
    by_cve: dict[str, tuple[float, float | None]]  # Each score, with its percentile.


def read_scores(path: Path) -> EpssScores:
    """Refuses the whole file for one bad row, since its other numbers may then mean something else."""
    data, by_cve = open_one(path).data, {}
    for row in read_table(path.name, data, _COLUMNS, required=["cve", "epss"]).rows:
        cve, score, percentile = loose.cve(row.cells["cve"]), _share(row.cells["epss"]), _share(row.cells["percentile"])
        if not cve or score is None or row.overflows:
            raise BadInput(f"{path.name}, line {row.line}: it needs a CVE id, and a score from 0 to 1.")
        by_cve[cve] = score, percentile
    if not by_cve:
        raise BadInput(f"{path.name} lists no score.")
    stated = re.search(rb"score_date:(\d{4}-\d\d-\d\d)", data[:500])
    moment = loose.moment(stated[1].decode()) if stated else None
    return EpssScores(moment.date() if moment else None, by_cve)


def _share(cell: str) -> float | None:
    """A spreadsheet can save it with a decimal comma, or as a percentage."""
    number = loose.decimal(cell.removesuffix("%"))
    number = number / 100 if number is not None and cell.endswith("%") else number
    return number if number is not None and 0 <= number <= 1 else None
