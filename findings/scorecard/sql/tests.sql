SELECT 0::int8 AS finding_id, '' AS ended WHERE false
