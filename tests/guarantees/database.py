"""Asks PostgreSQL what a step wrote, so that a check is computed again only if what it read has changed."""

import re
from functools import lru_cache

from django.db import connection
from django.utils import timezone

_TABLES = "SELECT oid, relname FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"
# These count a write even if it was rolled back, so they never go down while the transaction lasts.
_WRITES = """
    SELECT array_agg(
        pg_stat_get_xact_tuples_inserted(id) + pg_stat_get_xact_tuples_updated(id) + pg_stat_get_xact_tuples_deleted(id)
    ) FROM unnest(%s::oid[]) AS id
"""


def select(sql, parameters=None):
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()


class Writes:
    """How many rows this transaction has written, by table."""

    def __init__(self):
        self._tables = dict(select(_TABLES))
        self.counts = self._count()

    def _count(self):
        return dict(zip(self._tables.values(), select(_WRITES, [list(self._tables)])[0][0], strict=True))

    def refresh(self):
        """Returns the tables that were written since the last call."""
        before, self.counts = self.counts, self._count()
        return {table for table, count in self.counts.items() if count != before[table]}


def is_stored(word, tables):
    holds = [f'EXISTS (SELECT FROM "{table}" AS row WHERE strpos(row::text, %(word)s) > 0)' for table in sorted(tables)]
    return bool(holds) and select(f"SELECT {' OR '.join(holds)}", {"word": word})[0][0]


class Derived:
    """A value that depends only on the database and the date. It is kept until a table that it read is written."""

    def __init__(self, writes, compute):
        self._writes, self._compute, self._day = writes, compute, None

    def __call__(self):
        if self._day != timezone.localdate() or self._is_outdated():
            self._queries = []
            with connection.execute_wrapper(self._record):
                self._value = self._compute()
            self._day = timezone.localdate()
            self._computed()
        self._counts = self._writes.counts
        return self._value

    def _record(self, execute, sql, parameters, many, context):
        self._queries.append((sql, parameters))
        return execute(sql, parameters, many, context)

    def _computed(self):
        self._tables = {name for sql, _ in self._queries for name in _names(sql)} & self._writes.counts.keys()

    def _written(self):
        now = self._writes.counts
        return set() if now is self._counts else {each for each in self._tables if now[each] != self._counts[each]}

    def _is_outdated(self):
        return bool(self._written())


class DerivedFromRows(Derived):
    """For a costly value that reads few rows: it is kept while each of its queries still gives the same rows."""

    def _computed(self):
        super()._computed()
        reads = {connection.ops.compose_sql(*each): each[0] for each in self._queries if each[0].startswith("SELECT")}
        self._results = [(sql, _names(template), _digest(sql)) for sql, template in reads.items()]

    def _is_outdated(self):
        written = self._written()
        return any(names & written and _digest(sql) != digest for sql, names, digest in self._results)


def _digest(sql):
    return select(f"SELECT md5(array_agg(row::text)::text) FROM ({sql}) AS row")


@lru_cache(1000)
def _names(sql):
    return frozenset(re.findall(r"\w+", sql))
