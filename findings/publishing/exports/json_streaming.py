"""JSON that is written a piece at a time."""

import json
from collections.abc import Callable, Iterable, Iterator

from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.selection import ExportSelection
from findings.vocabulary import FindingState


def json_array(items: Iterable[object]) -> Iterator[str]:
    yield "["
    for position, item in enumerate(items):
        yield ("," if position else "") + "\n" + json.dumps(item)
    yield "\n]"


def json_object_start(fields: dict[str, object], last: str) -> str:
    """An object's start, up to the value of its field `last`."""
    return f'{json.dumps(fields)[:-1]},\n"{last}": '


def vulnerability_records(
    selection: ExportSelection, record: Callable[[ExportEntry], dict[str, object]]
) -> Iterator[str]:
    """An array; for one numbered publication, its record alone. A rejected claim is no vulnerability."""
    records = (record(entry) for entry in selection.entries() if entry.state is not FindingState.REJECTED)
    yield from [json.dumps(each, indent=2) for each in records] if len(selection.numbers) == 1 else json_array(records)
    yield "\n"


def without_empty(**fields: object) -> dict[str, object]:
    """Without the empty ones, which schemas refuse."""
    return {name: value for name, value in fields.items() if value not in (None, "", [], {}, ())}
