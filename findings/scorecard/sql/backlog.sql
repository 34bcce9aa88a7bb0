-- One row for each finding that waits for people, of those that the queue shows before mutes.
SELECT id AS finding_id, (%(severity_at_place)s::text[])[place / %(places_per_severity)s + 1] AS severity,
    (%(spans)s::text[])[
        width_bucket(extract(epoch FROM %(now)s::timestamptz - created_at)::float8, %(span_ends)s::float8[]) + 1
    ] AS age
FROM findings_finding
WHERE project_id = %(project)s AND state IN ('open', 'waiting', 'disputed') AND NOT hidden
