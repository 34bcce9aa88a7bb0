-- One row for each finding that was promoted or rejected, with the time until that first happened and was not undone.
SELECT finding_id, seconds, (%(spans)s::text[])[width_bucket(seconds, %(span_ends)s::float8[]) + 1] AS took
FROM (
    SELECT f.id AS finding_id, greatest(extract(epoch FROM min(e.at) - f.created_at)::float8, 0) AS seconds
    FROM findings_finding AS f JOIN events_not_undone AS e ON e.finding_id = f.id AND e.action IN ('promote', 'reject')
    WHERE f.project_id = %(project)s
    GROUP BY f.id
) AS firsts
