-- One row for each verdict. `latest` marks a verifier's last verdict on a finding, which the figures per finding use.
SELECT opinions.finding_id, run, judges, verifier, verifier_model, verifier_prompt, independence,
    CASE WHEN disagrees THEN 'yes' ELSE 'no' END AS disagrees,
    CASE WHEN id = max(id) OVER finding THEN 'yes' ELSE 'no' END AS latest,
    CASE WHEN bool_or(disagrees) OVER finding THEN 'yes' ELSE 'no' END AS ever_disagreed,
    CASE WHEN judges <> 'claims' OR verdict = 'needs_runtime_test' OR outcome = 'undecided' OR gate = 'duplicate' THEN ''
        WHEN (verdict = 'unsupported') = (outcome = 'rejected') THEN 'agreed' ELSE 'differed' END AS people,
    CASE WHEN judges <> 'claims' OR verdict = 'needs_runtime_test' OR reproduced IS NULL THEN ''
        WHEN (verdict <> 'unsupported') = reproduced THEN 'agreed' ELSE 'differed' END AS tests
FROM opinions JOIN outcomes ON outcomes.finding_id = opinions.finding_id
LEFT JOIN (
    SELECT DISTINCT ON (test.finding_id) test.finding_id, result.outcome = 'reproduced' AS reproduced
    FROM findings_unknown AS test JOIN findings_runtimeresult AS result ON result.unknown_id = test.id
    WHERE test.project_id = %(project)s AND result.outcome IN ('reproduced', 'control_held')
        AND result.probes_digest IN ('', test.probes_digest)  -- Not one that an upheld dispute set aside.
    ORDER BY test.finding_id, result.id DESC
) AS tested ON tested.finding_id = opinions.finding_id
WINDOW finding AS (
    PARTITION BY run, judges, verifier, verifier_model, verifier_prompt, independence, opinions.finding_id
)
