"""The queue's filters, which live in the URL. A value that makes no sense does not filter."""

from collections.abc import Mapping
from typing import Any

from django.http import QueryDict
from django.utils.http import urlencode

from findings.queue.filters import ABSENCES, ALL, BLANK, Filter
from findings.queue.groups import FIELDS
from findings.queue.rows import Cursor
from findings.vocabulary import Change, State
from reviewapp.http import whole_number
from verifier.text import storable
from verifier.vocabulary import Grade, Presence, Severity, Verdict

_LONGEST = 1000  # Characters of one value.
_DEFAULTS = vars(Filter())
_FREE = ("q", "tool", "rule", "component", "cve", "path", "file", "assignee", "branch")
_CLOSED: dict[str, list[str]] = {
    "state": [*State, ALL],
    "severity": list(Severity),
    "verdict": [*Verdict, BLANK],
    "evidence": list(Grade),
    "presence": [*Presence, *ABSENCES],
    "change": list(Change),
}


def read_filter(query: Mapping[str, Any]) -> Filter:
    values: dict[str, Any] = {name: storable(query.get(name, "").strip())[:_LONGEST] for name in _FREE}
    values |= {name: word for name, words in _CLOSED.items() if (word := query.get(name, "").lower()) in words}
    values["cve"] = values["cve"].upper()
    values |= {name: whole_number(query.get(name)) or None for name in ("run", "mute")}
    values |= {name: query.get(name, "") not in ("", "0", "false") for name in ("hidden", "flagged")}
    return Filter(**values)


def read_group(query: Mapping[str, Any]) -> str:
    return query["group"] if query.get("group") in FIELDS else ""


def query_of(wanted: Filter, **changes: Any) -> str:
    values = vars(wanted) | changes
    return urlencode({name: int(v) if v is True else v for name, v in values.items() if v and v != _DEFAULTS.get(name)})


def tidy_query(text: str) -> str:
    """A query string from a form's field, with only what the queue reads of it."""
    query = QueryDict(text)
    return query_of(read_filter(query), group=read_group(query))


def read_cursor(text: str) -> Cursor | None:
    place, _, finding = text.partition("-")
    return Cursor(whole_number(place), whole_number(finding)) if finding else None
