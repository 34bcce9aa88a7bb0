"""A fix that was recorded on a clock goes into its finding's disclosure, where the clock reads it."""

from django.db import migrations

RECORD = """
    WITH fixed AS (
        SELECT finding_id, stopped_at, fixed_by_id, (stopped_at AT TIME ZONE 'UTC')::date AS day
        FROM findings_clock WHERE fixed_by_id IS NOT NULL AND stopped_at IS NOT NULL
    ), recorded AS (
        INSERT INTO findings_disclosure AS kept (finding_id, fixed_on, fixed_in, cve, changed_at)
        SELECT finding_id, day, '', '', stopped_at FROM fixed
        ON CONFLICT (finding_id) DO UPDATE SET fixed_on = excluded.fixed_on WHERE kept.fixed_on IS NULL
        RETURNING finding_id
    )
    INSERT INTO findings_event (finding_id, action, by_id, at, summary, reason, evidence, before, after, data)
    SELECT finding_id, 'disclosure', fixed_by_id, stopped_at, 'recorded the fix on its clock: fixed ' || day,
        '', '', '{}', '{}', jsonb_build_object('fixed_on', day::text)
    FROM fixed JOIN recorded USING (finding_id) ORDER BY finding_id
"""


class Migration(migrations.Migration):
    dependencies = [("findings", "0009_presence_by_branch")]

    operations = [migrations.RunSQL([RECORD, "SET CONSTRAINTS ALL IMMEDIATE"], migrations.RunSQL.noop)]
