"""Findings of different tools on the same lines. Code only offers them; a person merges them or keeps them apart."""

from typing import NamedTuple

from findings.db.bulk import run_sql

PAGE = 25
WINDOW = 20_000  # Findings, in the order of their paths, that one page searches.

# Of two anchorings, `mine` and `theirs`, in one file. An identity holds the sink's mark at 4, its lines at 7 and the
# file's hash at 8. Line numbers of two revisions say nothing, so there the sink's text must be the same, and unique.
SAME_LINES = """CASE WHEN mine.identity->>8 IN (theirs.identity->>8, '') OR theirs.identity->>8 = ''
    THEN mine.line <= (theirs.identity->7->>1)::int8 AND theirs.line <= (mine.identity->7->>1)::int8
    ELSE mine.identity->4->0 = theirs.identity->4->0 AND mine.identity->4->>6 = '1' AND theirs.identity->4->>6 = '1'
END"""


def kept_apart_sql(one: str, other: str) -> str:
    """SQL for two finding ids: a person said that they are not the same, and did not undo that."""
    return f"""EXISTS (
        SELECT FROM findings_event AS said
        WHERE said.finding_id IN ({one}, {other}) AND said.action = 'split'
            AND (said.data->>'apart')::int8 IN ({one}, {other})
            AND NOT EXISTS (
                SELECT FROM findings_event AS undo
                WHERE undo.finding_id = said.finding_id AND (undo.data->>'undoes')::int8 = said.id
            )
    )"""


class DuplicatePair(NamedTuple):
    """A pair, and its place in the list."""

    path: str = ""
    first: int = 0
    second: int = 0


class DuplicatePage(NamedTuple):
    pairs: list[DuplicatePair]
    next: DuplicatePair | None


_WINDOW_END = "SELECT path FROM findings_finding WHERE project_id = %s AND path > %s ORDER BY path OFFSET %s LIMIT 1"
_PAIRS = f"""
    WITH searched AS (
        SELECT id, path, tool, state, min(tool) OVER file <> max(tool) OVER file AS mixed FROM findings_finding
        WHERE project_id = %s AND path >= %s AND path <> '' AND (path < %s OR %s) AND NOT hidden
        WINDOW file AS (PARTITION BY path)
    ), placed AS MATERIALIZED (
        SELECT searched.*, anchoring.line, anchoring.identity FROM searched
        JOIN findings_track AS track ON track.finding_id = searched.id
        JOIN findings_anchoring AS anchoring ON anchoring.id = track.anchoring_id WHERE mixed
    ), pairs AS MATERIALIZED (
        SELECT mine.path, mine.id AS first, theirs.id AS second FROM placed AS mine JOIN placed AS theirs USING (path)
        WHERE mine.id < theirs.id AND mine.tool <> theirs.tool AND {SAME_LINES}
            AND NOT (mine.state = 'rejected' AND theirs.state = 'rejected')
    )
    SELECT * FROM pairs WHERE (path, first, second) > (%s, %s, %s) AND NOT {kept_apart_sql("first", "second")}
    ORDER BY 1, 2, 3 LIMIT %s
"""


def unresolved_duplicates(project_id: int, after: DuplicatePair) -> DuplicatePage:
    """Those that nobody has merged or kept apart, unless both are rejected."""
    ends = run_sql(_WINDOW_END, project_id, after.path, WINDOW)
    end = ends[0][0] if ends else ""
    pairs = [DuplicatePair(*row) for row in run_sql(_PAIRS, project_id, after.path, end, not ends, *after, PAGE + 1)]
    if len(pairs) > PAGE:
        return DuplicatePage(pairs[:PAGE], pairs[PAGE - 1])
    return DuplicatePage(pairs, DuplicatePair(end) if ends else None)
