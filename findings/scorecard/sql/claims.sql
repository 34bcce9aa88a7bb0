-- One row for each tool variant and finding.
SELECT last_claims.finding_id, tool, model, prompt, run, d.rule, outcome, gate, d.severity AS claimed, decided,
    CASE sign(array_position(%(severities)s::text[], decided) - array_position(%(severities)s::text[], d.severity))
        WHEN -1 THEN 'lower' WHEN 0 THEN 'same' WHEN 1 THEN 'higher' ELSE '' END AS rated
FROM last_claims
JOIN findings_anchoring AS a ON a.id = last_claims.anchoring_id
JOIN findings_discovery AS d ON d.id = a.discovery_id
JOIN outcomes ON outcomes.finding_id = last_claims.finding_id
