-- One row for each finding that waits for people, of those that the queue shows.
SELECT id AS finding_id, coalesce(nullif(decided_severity, ''), claimed_severity) AS severity,
    (%(spans)s::text[])[
        width_bucket(extract(epoch FROM %(now)s::timestamptz - created_at)::float8, %(span_ends)s::float8[]) + 1
    ] AS age
FROM findings_finding
WHERE project_id = %(project)s AND state IN ('open', 'waiting', 'disputed')
    AND NOT suppressed AND branch = '' AND merged_into_id IS NULL AND presence <> 'gone'
