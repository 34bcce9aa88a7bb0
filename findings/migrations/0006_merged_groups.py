"""Brings back into view what earlier merges hid, and notes since when each clock has been set aside."""

from django.db import migrations, models

# A merge hid the finding's promotion, or a change to its code, and nobody has decided on the kept one since.
SPLIT = """
    WITH hidden AS (
        SELECT merged.id, merged.version + 1 AS version, head.id AS head
        FROM findings_finding AS merged JOIN findings_finding AS head ON head.id = merged.merged_into_id,
        LATERAL (
            SELECT coalesce(max(id), 0) AS id FROM findings_event
            WHERE finding_id = head.id AND action IN ('promote', 'reject', 'publish', 'retract')
        ) AS decision
        WHERE EXISTS (
            SELECT FROM findings_event AS later WHERE later.finding_id = merged.id AND later.id > decision.id AND (
                later.after ? 'merged_into_id' AND merged.state = 'promoted'
                    AND head.state NOT IN ('promoted', 'published')
                OR later.action = 'evidence_changed' AND later.data->'reopens' = 'true'
                    AND head.state IN ('promoted', 'rejected', 'published')
            )
        )
    ), told AS (
        INSERT INTO findings_event (finding_id, action, at, summary, reason, version, evidence, before, after, data)
        SELECT id, 'split', now(), 'split it off #' || head, 'The merge hid its promotion, or a change to its code.',
            version, '', jsonb_build_object('merged_into_id', head), '{"merged_into_id": null}', '{}'::jsonb
        FROM hidden ORDER BY id
    )
    UPDATE findings_finding AS finding SET merged_into_id = NULL, version = hidden.version
    FROM hidden WHERE finding.id = hidden.id
"""
UPHOLD = """
    UPDATE findings_finding AS head SET upheld = false WHERE upheld AND NOT EXISTS (
        SELECT FROM findings_finding WHERE merged_into_id = head.id AND branch = '' AND NOT suppressed AND presence <> 'gone'
    )
"""
EMBARGO = """
    WITH longest AS (
        SELECT merged_into_id AS head, max(embargo_until) AS until
        FROM findings_finding JOIN findings_disclosure ON finding_id = id
        WHERE merged_into_id IS NOT NULL AND embargo_until > current_date GROUP BY 1
    ), carried AS (
        INSERT INTO findings_disclosure AS kept (finding_id, fixed_in, cve, embargo_until, changed_at)
        SELECT head, '', '', until, now() FROM longest
        WHERE NOT EXISTS (SELECT FROM findings_publication WHERE finding_id = head)
        ON CONFLICT (finding_id) DO UPDATE SET embargo_until = excluded.embargo_until, changed_at = now()
        WHERE kept.embargo_until IS NULL OR kept.embargo_until < excluded.embargo_until
        RETURNING finding_id, embargo_until
    )
    INSERT INTO findings_event (finding_id, action, at, summary, reason, evidence, before, after, data)
    SELECT finding_id, 'disclosure', now(), 'carried over from a merged finding: an embargo until ' || embargo_until,
        '', '', '{}', '{}', jsonb_build_object('embargo_until', embargo_until::text)
    FROM carried
"""
DEADLINE = """
    UPDATE findings_clock AS kept SET chosen_due_on = earliest.due_on FROM (
        SELECT merged_into_id AS head, min(due_on) AS due_on FROM findings_finding JOIN findings_clock ON finding_id = id
        WHERE merged_into_id IS NOT NULL AND state = 'promoted' AND stopped_at IS NULL GROUP BY 1
    ) AS earliest
    WHERE kept.finding_id = earliest.head AND earliest.due_on < coalesce(kept.due_on, 'infinity')
"""
SET_ASIDE = """
    UPDATE findings_clock AS clock SET set_aside_on = (
        SELECT max(at)::date FROM findings_event WHERE finding_id = clock.finding_id AND data->>'step' = 'set_aside'
    ) FROM findings_finding AS finding
    WHERE finding.id = clock.finding_id AND status = 'set_aside' AND merged_into_id IS NULL
"""


class Migration(migrations.Migration):
    dependencies = [("findings", "0005_unproven_absences")]

    operations = [
        migrations.AddField(model_name="clock", name="set_aside_on", field=models.DateField(null=True)),
        migrations.RunSQL(
            [SET_ASIDE, EMBARGO, SPLIT, UPHOLD, DEADLINE, "SET CONSTRAINTS ALL IMMEDIATE"], migrations.RunSQL.noop
        ),
    ]
