"""The queue's filters, which live in the URL. A value that makes no sense does not filter."""

from collections.abc import Mapping
from typing import Any

from django.http import QueryDict
from django.utils.http import urlencode

from findings.queue.filters import ABSENCES, ALL, BLANK, QueueFilter
from findings.queue.groups import FIELDS
from findings.queue.rows import Cursor
from findings.vocabulary import FindingState, RunChange
from reviewapp.http import whole_number
from verifier.text import storable
from verifier.vocabulary import Grade, Presence, Severity, Verdict

_MAX_VALUE_LENGTH = 1000  # Characters of one value.
_DEFAULTS = vars(QueueFilter())
_TEXT_FILTERS = ("q", "tool", "rule", "component", "cve", "path", "file", "assignee", "branch")
_CHOICE_FILTERS: dict[str, list[str]] = {
    "state": [*FindingState, ALL],
    "severity": list(Severity),
    "verdict": [*Verdict, BLANK],
    "evidence": list(Grade),
    "presence": [*Presence, *ABSENCES],
    "change": list(RunChange),
}


def read_filter(query: Mapping[str, Any]) -> QueueFilter:
    values: dict[str, Any] = {name: storable(query.get(name, "").strip())[:_MAX_VALUE_LENGTH] for name in _TEXT_FILTERS}
    values |= {name: word for name, words in _CHOICE_FILTERS.items() if (word := query.get(name, "").lower()) in words}
    values["cve"] = values["cve"].upper()
    values |= {name: whole_number(query.get(name)) or None for name in ("run", "mute")}
    values |= {name: query.get(name, "") not in ("", "0", "false") for name in ("hidden", "flagged")}
    return QueueFilter(**values)


def read_group(query: Mapping[str, Any]) -> str:
    return query["group"] if query.get("group") in FIELDS else ""


def filter_query(wanted: QueueFilter, **changes: Any) -> str:
    values = vars(wanted) | changes
    return urlencode({name: int(v) if v is True else v for name, v in values.items() if v and v != _DEFAULTS.get(name)})


def normalise_query(text: str) -> str:
    """A query string from a form's field, with only what the queue reads of it."""
    query = QueryDict(text)
    return filter_query(read_filter(query), group=read_group(query))


def read_cursor(text: str) -> Cursor | None:
    place, _, finding = text.partition("-")
    return Cursor(whole_number(place), whole_number(finding)) if finding else None
