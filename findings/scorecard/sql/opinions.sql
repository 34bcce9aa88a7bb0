-- Every second opinion, with the reasons that it gives for disagreeing. Proposals that code rejected are left out.
opinions AS (
    SELECT v.finding_id, v.id, run, 'claims' AS judges, v.verifier, v.model AS verifier_model,
        v.prompt AS verifier_prompt, v.independence, v.verdict, v.verdict IN ('unsupported', 'downgraded') AS disagrees,
        array_remove(ARRAY[
            nullif(v.gate, ''),
            CASE WHEN v.verdict = 'downgraded' THEN 'severity_beyond_the_evidence' END,
            CASE WHEN v.missing_preconditions <> '[]' THEN 'missing_preconditions' END
        ], NULL) AS reasons
    FROM runs JOIN findings_verification AS v ON v.run_id = runs.id
    UNION ALL
    SELECT p.finding_id, p.id, '', 'proposals', 'ratifier', r.model, r.prompt, r.independence, '', NOT ratified, reasons
    FROM findings_proposal AS p JOIN findings_ratification AS r ON r.proposal_id = p.id
    WHERE p.project_id = %(project)s AND %(runs)s::int8[] IS NULL AND NOT by_code
)
