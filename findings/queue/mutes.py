"""Which mutes are in force, and which findings they cover. Both are worked out on reading, so nothing can lag."""

import re
from typing import Any

from django.db.models import BooleanField, Func, Q
from django.db.models.functions import Now

IN_FORCE = Q(lifted_at=None, expires_at__gt=Now())

_COVERING = """
    SELECT * FROM findings_mute AS mute
    WHERE mute.project_id = {0}.project_id AND lifted_at IS NULL AND expires_at > statement_timestamp()
        AND mute.rule IN ('', {0}.rule) AND mute.tool IN ('', {0}.tool) AND '/' || {0}.path || '/' LIKE pattern
"""
MATCHING_MUTES = _COVERING.format("findings_finding")


class IsMuted(Func):
    """By any mute, or by that one. It tests a query's findings under whatever name the query gives their table."""

    output_field = BooleanField()

    def __init__(self, mute_id: int | None = None) -> None:
        super().__init__("id")
        self._which = "" if mute_id is None else f"AND mute.id = {mute_id:d}"

    def as_sql(self, compiler: Any, connection: Any, *more: Any, **context: Any) -> tuple[str, list[Any]]:
        column, _ = compiler.compile(self.get_source_expressions()[0])
        return f"EXISTS ({_COVERING.format(column.rpartition('.')[0])} {self._which})", []


def pattern_of(path: str) -> str:
    """A file or a folder, never the start of a longer name. `*` stands for anything, slashes too."""
    escaped = re.sub(r"\*+", "%", re.sub(r"[\\%_]", r"\\\g<0>", path.strip("/")))
    return f"{'' if escaped.startswith('%') else '/'}{escaped}/%" if escaped else "%"
