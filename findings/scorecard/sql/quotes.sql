-- One row for each quote that was checked against source. An exhibit that was not found has an excerpt only if it quoted.
-- 'repaired' is `PlacedExhibit.repaired`: the claimed lines miss the real ones. A test holds the two together.
SELECT last_claims.finding_id, tool, model, prompt, run,
    CASE WHEN e->>'invented' = 'true' THEN 'invented'
        WHEN e ? 'was_true' THEN 'anchored'
        WHEN e->>'status' = 'edited' THEN 'edited'
        WHEN e->>'status' <> 'anchored' THEN 'unplaced'
        WHEN e->'claimed'->0 > e->'lines'->1 OR e->'lines'->0 > e->'claimed'->1 THEN 'repaired'
        ELSE 'anchored' END AS quote
FROM last_claims JOIN findings_anchoring AS a ON a.id = last_claims.anchoring_id,
    -- With the blocks that a person said are quotes.
    jsonb_array_elements(CASE WHEN tool NOT LIKE 'Reporter: %%' THEN a.exhibits ELSE a.exhibits || coalesce((
        SELECT jsonb_path_query_array(added, '$.* ? (exists(@.written_at))') FROM findings_finding WHERE id = a.finding_id
    ), '[]') END) AS e
WHERE (e->>'status' = 'anchored' OR e ? 'was_true' OR (e->>'status' NOT IN ('located', 'no_source') AND e ? 'digest'))
    -- Not a block that a person last said is no quote.
    AND (NOT e ? 'written_at' OR 'quote' = coalesce((
        SELECT data->>'kind' FROM events_not_undone AS event
        WHERE event.finding_id = a.finding_id AND action = 'relabel' AND data->'line' = e->'written_at'
        ORDER BY id DESC LIMIT 1
    ), 'quote'))
