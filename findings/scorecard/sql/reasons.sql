-- One row for each reason of each disagreement.
SELECT finding_id, run, judges, verifier, verifier_model, verifier_prompt, independence,
    coalesce(reason, 'none_given') AS reason
FROM opinions LEFT JOIN LATERAL unnest(reasons) AS reason ON true
WHERE disagrees
