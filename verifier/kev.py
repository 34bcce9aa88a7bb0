"""Reads a copy of CISA's Known Exploited Vulnerabilities catalogue, as JSON or CSV. It is never fetched."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from verifier import limits
from verifier.errors import BadInput
from verifier.readers import loose
from verifier.readers.document import Document
from verifier.readers.table import heading_key, read_table
from verifier.text import one_line, shorten

MAX_BYTES = 32 * limits.MB

_COLUMNS = {"cveID": ("cve",), "dueDate": ("due",)}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ].*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?: .*)?")


class KevCatalogue(NamedTuple):
    version: str  # Empty for CSV, which states none.
    due: dict[str, date]  # By CVE id.


class _KevEntry(NamedTuple):
    place: str
    cve: str
    due: str


def read_catalogue(name: str, data: bytes) -> KevCatalogue:
    """Refuses the whole file for one bad entry, since a skipped entry would be a missed deadline."""
    if len(data) > MAX_BYTES:
        raise BadInput(f"{name} is over the limit of {MAX_BYTES // limits.MB} MB.")
    document = Document(name, data)
    version, entries = _from_json(document) if document.data.lstrip()[:1] in b"{[" else ("", _from_csv(name, data))
    if not entries:
        raise BadInput(f"{name} lists no vulnerability. Is it CISA's Known Exploited Vulnerabilities file?")
    day_first = _day_first(name, entries)
    due: dict[str, date] = {}
    for entry in entries:
        if not (cve := loose.cve(entry.cve)):
            raise BadInput(f"{name}, {entry.place}: {_quoted(entry.cve)} is no CVE id.")
        if not (day := _day(entry.due, day_first)):
            raise BadInput(f"{name}, {entry.place}: the due date {_quoted(entry.due)} is no date such as 2025-09-15.")
        due[cve] = min(day, due.get(cve, day))
    return KevCatalogue(version, due)


def _from_json(document: Document) -> tuple[str, list[_KevEntry]]:
    listed = document.value if document.items is not None else document.get("vulnerabilities")
    entries = []
    for number, item in enumerate(loose.sequence(listed), 1):
        fields = {heading_key(key): loose.text(value) for key, value in loose.mapping(item).items()}
        entries.append(_KevEntry(f"entry {number}", fields.get("cveid", ""), fields.get("duedate", "")))
    return loose.name(document.get("catalogVersion")), entries


def _from_csv(name: str, data: bytes) -> list[_KevEntry]:
    rows = read_table(name, data, _COLUMNS, required=list(_COLUMNS)).rows
    return [_KevEntry(f"line {row.line}", row.cells["cveID"], row.cells["dueDate"]) for row in rows]


def _day_first(name: str, entries: Sequence[_KevEntry]) -> bool:
    """Whether dates put the day first. Spreadsheets reorder dates, so the whole column is used to tell."""
    written = [found for entry in entries if (found := _YEAR_LAST.fullmatch(entry.due))]
    if any(int(found[1]) > 12 or found[2] == "." for found in written):
        return True
    doubtful = next((found for found in written if int(found[1]) != int(found[3])), None)
    if doubtful and not any(int(found[3]) > 12 for found in written):
        raise BadInput(f"{name}: {_quoted(doubtful[0])} can be read day or month first. Write dates as 2025-09-15.")
    return False


def _day(text: str, day_first: bool) -> date | None:
    try:
        if found := _YEAR_FIRST.fullmatch(text):
            return date(*map(int, found.groups()))
        if found := _YEAR_LAST.fullmatch(text):
            day, month = (found[1], found[3]) if day_first else (found[3], found[1])
            return date(int(found[4].rjust(3, "0").rjust(4, "2")), int(month), int(day))
    except ValueError:
        pass
    return None


def _quoted(text: str) -> str:
    return f"“{shorten(one_line(text), 40)}”"
