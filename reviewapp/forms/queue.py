"""The queue's filters, which live in the URL. A value that makes no sense does not filter."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.utils.http import urlencode

from findings.queries.queue import ALL, NONE, Cursor, Filter
from findings.vocabulary import Change, State
from reviewapp.http import whole_number
from verifier.text import storable
from verifier.vocabulary import Grade, Presence, Severity, Verdict

_FREE = ("q", "tool", "rule", "component", "path", "assignee")
_CLOSED: dict[str, list[str]] = {
    "state": [*State, ALL],
    "severity": list(Severity),
    "verdict": [*Verdict, NONE],
    "evidence": list(Grade),
    "presence": list(Presence),
    "change": list(Change),
}


def read_filter(query: Mapping[str, Any]) -> Filter:
    values: dict[str, Any] = {name: storable(query.get(name, "").strip())[:600] for name in _FREE}
    values |= {name: word for name, words in _CLOSED.items() if (word := query.get(name, "").lower()) in words}
    return Filter(**values, run=whole_number(query.get("run")) or None, hidden=bool(query.get("hidden")))


def query_of(wanted: Filter, **changes: Any) -> str:
    values, defaults = asdict(wanted) | changes, asdict(Filter())
    return urlencode({name: int(v) if v is True else v for name, v in values.items() if v and v != defaults.get(name)})


def read_cursor(text: str) -> Cursor | None:
    place, _, finding = text.partition("-")
    return Cursor(whole_number(place), whole_number(finding)) if finding else None
