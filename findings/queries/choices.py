"""The values that the queue's filters offer."""

from findings.bulk import fetch

_OFFERED = 100
# Jumps through an index from one value to the next, so it costs the same at any size.
_DISTINCT = """ARRAY(
    WITH RECURSIVE walk AS (
        SELECT ''::text AS value
        UNION ALL
        SELECT (
            SELECT min({field}) FROM findings_finding WHERE project_id = %s AND {field} > value AND NOT {field} = ''
        )
        FROM walk WHERE value IS NOT NULL
    ) SELECT value FROM walk WHERE value > '' LIMIT {offered}
)"""
_FIELDS = ("tool", "rule", "component")


def filter_choices(project_id: int) -> dict[str, list[str]]:
    statement = "SELECT " + ", ".join(_DISTINCT.format(field=field, offered=_OFFERED) for field in _FIELDS)
    return dict(zip(_FIELDS, fetch(statement, *[project_id] * len(_FIELDS))[0], strict=True))
