-- How many findings each tool has, and those that could match an answer, by file name or by a person's overrule.
SELECT
    (SELECT coalesce(json_agg(totals), '[]') FROM (
        SELECT tool, model, prompt, run, count(DISTINCT decided_id) AS reported,
            count(DISTINCT decided_id) FILTER (WHERE outcome <> 'rejected') AS not_rejected
        FROM last_claims JOIN outcomes USING (finding_id) GROUP BY GROUPING SETS ((tool, model, prompt, run), ())
    ) AS totals),
    (SELECT coalesce(json_agg(near), '[]') FROM (
        SELECT tool, model, prompt, run, decided_id, gate, d.cwe, a.exhibits
        FROM last_claims JOIN outcomes USING (finding_id)
        JOIN findings_anchoring AS a ON a.id = last_claims.anchoring_id
        JOIN findings_discovery AS d ON d.id = a.discovery_id
        WHERE decided_id = ANY(%(overruled)s::int8[]) OR EXISTS (
            SELECT FROM jsonb_array_elements(a.exhibits) AS e
            WHERE split_part(split_part(e->>'path', '/', -1), '.', 1) = ANY(%(stems)s::text[])
        )
        ORDER BY decided_id
    ) AS near)
