-- One row for each runtime test that has a result, with its latest.
SELECT DISTINCT ON (test.id) test.finding_id, result.outcome AS ended
FROM findings_unknown AS test JOIN findings_runtimeresult AS result ON result.unknown_id = test.id
WHERE test.project_id = %(project)s
ORDER BY test.id, result.id DESC
