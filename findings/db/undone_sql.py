"""The rule of `findings.ledger.undone`, for queries that are written in SQL. A test holds the two together."""

EVENTS_NOT_UNDONE = """(
    SELECT * FROM findings_event AS event WHERE NOT EXISTS (
        SELECT FROM findings_event AS undo
        WHERE undo.finding_id = event.finding_id AND undo.action = 'undo' AND undo.data->'undoes' = to_jsonb(event.id)
    )
)"""
