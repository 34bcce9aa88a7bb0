"""Where in which queue a finding's own page stands. It travels in the page's address, and in its forms."""

from typing import NamedTuple, Self

from django.http import QueryDict
from django.utils.http import urlencode

from findings.queue.rows import Cursor
from reviewapp.pages.queue.forms.filters import normalise_query, read_cursor


class QueuePlace(NamedTuple):
    filters: str = ""  # The queue's query string.
    of_all: bool = False  # The queue of all the person's projects.
    at: Cursor | None = None  # Where the finding stood. A decision can move it, and must not move the reader.

    @classmethod
    def read(cls, given: QueryDict) -> Self:
        return cls(normalise_query(given.get("in", "")), bool(given.get("of_all")), read_cursor(given.get("at", "")))

    @property
    def query(self) -> str:
        values = {"in": self.filters, "of_all": "1" * self.of_all, "at": str(self.at or "")}
        return urlencode({name: value for name, value in values.items() if value})
