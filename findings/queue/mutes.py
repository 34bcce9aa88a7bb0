"""Which mutes are in force, and which findings they cover. Both are worked out on reading, so nothing can lag."""

import re
from typing import Any

from django.db.models import BooleanField, Func, Q
from django.db.models.expressions import RawSQL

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
    """By any mute, or by that one. It tests a query's findings under whatever name the query gives their table."""

    output_field = BooleanField()

    def __init__(self, mute_id: int | None = None) -> None:
        super().__init__("id")
        self._which = "" if mute_id is None else f"AND mute.id = {mute_id:d}"

    def as_sql(self, compiler: Any, connection: Any, *more: Any, **context: Any) -> tuple[str, list[Any]]:
        column, _ = compiler.compile(self.get_source_expressions()[0])
        return f"EXISTS ({_matching_mutes_sql(column.rpartition('.')[0])} {self._which})", []


def pattern_of(path: str) -> str:
    """A file or a folder, never the start of a longer name. `*` stands for anything, slashes too."""
    escaped = re.sub(r"\*+", "%", re.sub(r"[\\%_]", r"\\\g<0>", path.strip("/")))
    return f"{'' if escaped.startswith('%') else '/'}{escaped}/%" if escaped else "%"
