-- One row for each finding that a tool saw twice with the same evidence, in its last ten runs of a scope.
WITH recent AS (
    SELECT runs.*, md5(source.digest || coalesce(runs.files::text, '')) AS task,
        row_number() OVER (PARTITION BY tool, model, prompt, run, scope ORDER BY runs.id DESC) AS age,
        count(*) OVER (PARTITION BY tool, model, prompt, run, scope) AS series
    FROM runs LEFT JOIN findings_pinnedsource AS source ON source.id = runs.source_id
), sighted AS (
    SELECT tool, model, prompt, run, a.finding_id,
        count(*) FILTER (WHERE change <> 'unreported') AS reports,
        min(d.severity) FILTER (WHERE change <> 'unreported')
            <> max(d.severity) FILTER (WHERE change <> 'unreported') AS rerated,
        array_agg(task) FILTER (WHERE change <> 'unreported')
            && array_agg(task) FILTER (WHERE change = 'unreported' AND status = 'completed') AS dropped
    FROM recent
    JOIN findings_sightings AS s ON s.run_id = recent.id AND s.change <> 'gone'
    CROSS JOIN unnest(s.anchorings) AS seen (anchoring_id)
    JOIN findings_anchoring AS a ON a.id = seen.anchoring_id
    JOIN findings_discovery AS d ON d.id = a.discovery_id
    WHERE age <= 10 AND series > 1
    GROUP BY tool, model, prompt, run, a.finding_id, a.evidence
)
SELECT finding_id, tool, model, prompt, run,
    CASE WHEN bool_or(rerated) THEN 'rerated' WHEN bool_or(dropped) THEN 'dropped' ELSE 'steady' END AS drift
FROM sighted WHERE reports > 1 OR dropped
GROUP BY tool, model, prompt, run, finding_id
