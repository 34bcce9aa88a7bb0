"""Tables as spreadsheets save them: any encoding, delimiter or letter case, with a title above the header."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from verifier import limits
from verifier.errors import BadInput
from verifier.readers.document import Document
from verifier.text import decode, shorten, storable, unify_newlines

if TYPE_CHECKING:
    from _csv import Reader

Columns = Mapping[str, Sequence[str]]  # Each column's key, and the other headings that mean it, best first.
_Record = tuple[int, list[str]]  # A line's number, and the cells that start on it.

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROWS = 50
_HEADER_SEARCH_CHARACTERS = 64 * 1024
_SEPARATOR_LINE = re.compile(r'(?i)"?sep=([^"\n ])"?[,;\t ]*\n')
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class NoHeader(BadInput):
    """The file is not a table of the kind that was asked for."""


class TableRow(NamedTuple):
    line: int  # Where it starts in the file, counted from 1.
    cells: dict[str, str]  # Every key that was asked for; "" where the cell or the whole column is missing.
    others: list[tuple[str, str]]  # The filled cells of the remaining columns, each after its heading.
    overflows: bool  # It has filled cells beyond the header, so its values may stand in the wrong columns.

    @property
    def values(self) -> list[str]:
        return [*self.cells.values(), *(cell for _, cell in self.others)]


class ParsedTable(NamedTuple):
    headings: tuple[str, ...]  # As `heading_key` spells them.
    rows: list[TableRow]
    names: dict[str, str]  # The heading of each column that was asked for and found, as it is written.
    # Rows that stand above the header, or inside another row's cell after a stray quote.
    strays: list[TableRow]


class _HeaderRow(NamedTuple):
    delimiter: str
    position: int
    cells: list[str]
    positions: dict[str, int]


def heading_key(heading: str) -> str:
    """Makes one heading of `Start Line`, `start_line` and `startLine`."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def is_total_label(cell: str) -> bool:
    """The label of a row that sums up the others."""
    return cell.lower().rstrip(":") in ("total", "totals", "grand total")


def read_table(name: str, data: bytes, columns: Columns, *, required: Collection[str]) -> ParsedTable:
    """The rows under the header, which is the row near the top that names most columns, and all of `required`."""
    if data.startswith(_WORKBOOKS):
        raise NoHeader(f"{name} is a workbook or an archive. Save the sheet as CSV.")
    text = _cleaned(decode(data, unmarked_utf16=True))
    header = _find_header(text, columns, required)
    if header is None:
        wanted = " and ".join(f"{key!r}" for key in required)
        raise NoHeader(f"{name} has no header row that names the column {wanted}.")
    headings = [heading_key(cell) for cell in header.cells]
    for index in header.positions.values():
        if headings.count(headings[index]) > 1:
            raise BadInput(f"{name} has two columns called {shorten(header.cells[index], 40)!r}. Rename one.")
    if text.count("\n") > limits.REPORT_RESULTS and _too_long(text, header):
        raise BadInput(f"{name} holds more than the limit of {limits.REPORT_RESULTS:,} rows.")
    names = {key: header.cells[index] for key, index in header.positions.items()}
    records = list(_records_below_header(name, text, header))
    strays = _rows(_strays(text, header, records), header, columns)
    return ParsedTable(tuple(headings), list(_rows(records, header, columns)), names, list(strays))


def table_columns(document: Document, columns: Columns, *, required: Collection[str]) -> set[str]:
    """The keys that the header names, from a look at the top of the file only. Empty if there is no such header."""
    top = document.data[: 4 * _HEADER_SEARCH_CHARACTERS].decode(errors="ignore")  # It is UTF-8 already.
    header = _find_header(_cleaned(top), columns, required)
    return set(header.positions) if header else set()


def _cleaned(text: str) -> str:
    return unify_newlines(storable(text)).lstrip("\ufeff")


def _find_header(text: str, columns: Columns, required: Collection[str]) -> _HeaderRow | None:
    top = text[:_HEADER_SEARCH_CHARACTERS]
    stated = _SEPARATOR_LINE.match(top)
    candidates = []
    for delimiter in stated[1] if stated else _DELIMITERS:
        for position, (_, cells) in enumerate(islice(_records(top, delimiter), _HEADER_SEARCH_ROWS)):
            positions = _column_positions(cells, columns)
            if positions and all(key in positions for key in required):
                candidates.append(_HeaderRow(delimiter, position, cells, positions))
    return max(candidates, key=lambda each: (len(each.positions), -each.position, len(each.cells)), default=None)


def _column_positions(cells: list[str], columns: Columns) -> dict[str, int]:
    unclaimed = {heading_key(cell): index for index, cell in enumerate(cells)}
    positions = {}
    for key, synonyms in columns.items():
        if heading := next((each for each in map(heading_key, (key, *synonyms)) if each in unclaimed), None):
            positions[key] = unclaimed.pop(heading)
    return positions


def _too_long(text: str, header: _HeaderRow) -> bool:
    filled = filter(any, islice(_reader(text, header.delimiter), header.position + 1, None))
    return any(islice(filled, limits.REPORT_RESULTS, None))


def _reader(text: str, delimiter: str) -> "Reader":
    # The limit is the whole process's, and a host scanner's output column outgrows the default of 128 KB.
    csv.field_size_limit(max(csv.field_size_limit(), limits.REPORT_BYTES + 2))
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _records(text: str, delimiter: str) -> Iterator[_Record]:
    reader = _reader(text, delimiter)
    line = 1
    for cells in reader:
        yield line, [_cell(cell) for cell in cells]
        line = reader.line_num + 1


def _cell(cell: str) -> str:
    """Without the two wrappings that keep a spreadsheet from computing a value: '=1+1 and ="007"."""
    cell = cell.strip()
    if cell.startswith(("'=", "'+", "'-", "'@")):
        return cell[1:]
    return cell[2:-1] if len(cell) > 2 and cell.startswith('="') and cell.endswith('"') else cell


def _strays(text: str, header: _HeaderRow, records: Iterable[_Record]) -> Iterator[_Record]:
    """Only what has about as many cells as the header."""
    above = islice(_records(text[:_HEADER_SEARCH_CHARACTERS], header.delimiter), header.position)
    inner = (
        (line + offset, part.split(header.delimiter))
        for line, cells in records
        for cell in cells
        for offset, part in enumerate(cell.split("\n")[1:], 1)
    )
    fewest = max(len(header.cells) - 1, 2)
    return (each for each in chain(above, inner) if fewest <= len(each[1]) <= len(header.cells) + 1)


def _rows(records: Iterable[_Record], header: _HeaderRow, columns: Columns) -> Iterator[TableRow]:
    keys = {index: key for key, index in header.positions.items()}
    for line, cells in records:
        if any(cells) and cells != header.cells:
            known, others = dict.fromkeys(columns, ""), []
            for index, (heading, cell) in enumerate(zip(header.cells, cells, strict=False)):
                if index in keys:
                    known[keys[index]] = cell
                elif cell:
                    others.append((heading, cell))
            yield TableRow(line, known, others, any(cells[len(header.cells) :]))


def _records_below_header(name: str, text: str, header: _HeaderRow) -> Iterator[_Record]:
    """If the header is inside a Markdown fence, text outside fences is prose and is skipped."""
    fenced = header_fenced = False
    # The text holds no NUL, so the added one marks its end. If it lands in a longer cell, a quote was left open.
    for position, (line, cells) in enumerate(_records(text.rstrip("\x1a") + "\n\0", header.delimiter)):
        if cells and cells[-1].endswith("\0"):
            if line <= text.count("\n") + 1:
                raise BadInput(f"{name} is cut off, or the quote that opens in the row on line {line} never closes.")
        elif len(cells) == 1 and cells[0].startswith("```"):
            fenced = not fenced
        elif position <= header.position:
            header_fenced = fenced
        elif fenced or not header_fenced:
            yield line, cells
