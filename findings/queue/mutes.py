"""Which mutes are in force, and which findings they cover. Both are computed by each query, so they are never stale."""

import re
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import BooleanField, Func, Q
from django.db.models.expressions import RawSQL
from django.db.models.sql.compiler import SQLCompiler

IN_FORCE_SQL = "lifted_at IS NULL AND expires_at > statement_timestamp()"
IN_FORCE = Q(RawSQL(IN_FORCE_SQL, (), BooleanField()))


def _matching_mutes_sql(finding: str) -> str:
    """The mutes in force that match the row of the findings table which the outer query calls `finding`."""
    return f"""
        SELECT * FROM findings_mute AS mute
        WHERE mute.project_id = {finding}.project_id AND {IN_FORCE_SQL}
            AND mute.rule IN ('', {finding}.rule) AND mute.tool IN ('', {finding}.tool)
            AND '/' || {finding}.path || '/' LIKE pattern
    """


MATCHING_MUTES = _matching_mutes_sql("findings_finding")


class IsMuted(Func):
    """Whether any mute, or the given one, hides a finding. Works in subqueries, where the table has an alias."""

    output_field = BooleanField()

    def __init__(self, mute_id: int | None = None) -> None:
        super().__init__("id")
        self._which = "" if mute_id is None else f"AND mute.id = {mute_id:d}"

    def as_sql(
        self, compiler: SQLCompiler, connection: BaseDatabaseWrapper, *more: Any, **context: Any
    ) -> tuple[str, list[str | int]]:
        column, _ = compiler.compile(self.get_source_expressions()[0])
        return f"EXISTS ({_matching_mutes_sql(column.rpartition('.')[0])} {self._which})", []


def pattern_of(path: str) -> str:
    """The LIKE pattern for a mute's path. It matches whole file or folder names, and `*` also matches slashes."""
    escaped = re.sub(r"\*+", "%", re.sub(r"[\\%_]", r"\\\g<0>", path.strip("/")))
    return f"{'' if escaped.startswith('%') else '/'}{escaped}/%" if escaped else "%"
