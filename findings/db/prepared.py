"""Queries of a fixed shape, which Django compiles once and PostgreSQL plans once for each connection.

On the daily path, building, compiling and planning a query takes several times as long as running it.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import BigIntegerField, Expression, Field, QuerySet
from django.utils.functional import cached_property

Row = TypeVar("Row")


class Slot(Expression):
    """Stands for a value that is given, by this name, each time the query runs. It is an id unless a field is named."""

    def __init__(self, name: str, field: "Field[Any, Any] | None" = None) -> None:
        super().__init__(field or BigIntegerField())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return f"%s::{self.output_field.db_type(connection)}", [self]


class Prepared(Generic[Row]):
    def __init__(self, build: Callable[[], QuerySet[Any, Row]]) -> None:
        """Usable as a decorator. The query is built when it first runs."""
        self._build = build

    @cached_property
    def _compiled(self) -> tuple[QuerySet[Any, Row], Any, str, Sequence[Any]]:
        query = self._build()
        compiler = query.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, _, _ in compiler.select[: compiler.col_count]])
        vars(compiler)["get_converters"] = lambda _: converters
        if not any(isinstance(each, Slot) for each in parameters):  # A plan for these very values can use any index.
            sql, parameters = literal(sql, parameters), ()
        return query, compiler, sql, parameters

    def __call__(self, **values: Any) -> list[Row]:
        query, compiler, sql, parameters = self._compiled
        rows = fetch_prepared(sql, [values[each.name] if isinstance(each, Slot) else each for each in parameters])
        # Django makes the objects, through copies that are handed the rows instead of fetching them.
        query, compiler = _copy(query), _copy(compiler)
        vars(query)["_query"] = _copy(query.query)
        vars(compiler).update(connection=connection, execute_sql=lambda *_, **__: [rows])
        vars(query.query)["get_compiler"] = lambda *_, **__: compiler
        return list(query)


def _copy(original: Any) -> Any:
    """`copy.copy` would run a QuerySet."""
    twin = object.__new__(type(original))
    vars(twin).update(vars(original))
    return twin


def literal(sql: str, parameters: Sequence[Any]) -> str:
    """The statement with its values written in, quoted by the driver, for `fetch_prepared`."""
    return str(connection.ops.compose_sql(sql, parameters)).replace("%", "%%")  # type: ignore[attr-defined]


def fetch_prepared(sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[tuple[Any, ...]]:
    numbered, keys = _numbered(sql)
    with connection.cursor() as cursor:
        # Django's own cursor writes values into the text, and so cannot prepare it.
        cursor.cursor.close()
        cursor.cursor = psycopg.RawCursor(connection.connection)
        cursor.execute(numbered, [parameters[key] for key in keys])
        return list(cursor.fetchall())


@lru_cache(1024)
def _numbered(sql: str) -> tuple[str, list[Any]]:
    """With PostgreSQL's own `$1`, and the name or position of each. The driver redoes this for a long statement."""
    keys: list[str | int] = []

    def number(found: re.Match[str]) -> str:
        if found[0] == "%%":
            return "%"
        if (key := found[1] or len(keys)) not in keys:
            keys.append(key)
        return f"${keys.index(key) + 1}"

    return re.sub(r"%%|%(?:\((\w+)\))?s", number, sql), keys
