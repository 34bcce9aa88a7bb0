"""A run that supersedes or reopens an unknown is on its timeline, with the files that a rerun read."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

# The answer of an unknown that a run superseded reads "Run 7 looked at…" or "Run 7 reviewed PATH again…".
EVENTS_OF_SUPERSEDED = """
    INSERT INTO findings_unknownevent (unknown_id, step, run_id, at, summary, reason, assertion, data)
    SELECT asked.id, 'supersede', run.id, run.created_at, said[2], '', asked.assertion, coalesce((
        SELECT jsonb_build_object('files', record->'files') FROM findings_question
        WHERE run_id = run.id AND kind = 'review' AND outcome IN ('clean', 'findings')
            AND starts_with(said[2], 'reviewed ' || (record->>'root') || ' again')
        ORDER BY id DESC LIMIT 1
    ), '{}')
    FROM findings_unknown AS asked, regexp_match(asked.answer, '^Run ([0-9]{1,18}) (.*)') AS said, findings_run AS run
    WHERE asked.state = 'superseded' AND run.id = said[1]::bigint
    ORDER BY asked.id;
    SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0006_merged_groups"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="unknownevent",
            name="unknownevent_step_is_known",
        ),
        migrations.AddField(
            model_name="unknownevent",
            name="run",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="findings.run",
            ),
        ),
        migrations.AlterField(
            model_name="unknownevent",
            name="by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="unknownevent",
            name="step",
            field=models.TextField(
                choices=[
                    ("raise", "Raise"),
                    ("await", "Await"),
                    ("assign", "Assign"),
                    ("retype", "Retype"),
                    ("answer", "Answer"),
                    ("reopen", "Reopen"),
                    ("undo", "Undo"),
                    ("file", "File"),
                    ("freeze", "Freeze"),
                    ("result", "Result"),
                    ("dispute", "Dispute"),
                    ("resolve", "Resolve"),
                    ("withdraw", "Withdraw"),
                    ("supersede", "Supersede"),
                ]
            ),
        ),
        migrations.AddConstraint(
            model_name="unknownevent",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "step__in",
                        [
                            "raise",
                            "await",
                            "assign",
                            "retype",
                            "answer",
                            "reopen",
                            "undo",
                            "file",
                            "freeze",
                            "result",
                            "dispute",
                            "resolve",
                            "withdraw",
                            "supersede",
                        ],
                    )
                ),
                name="unknownevent_step_is_known",
            ),
        ),
        migrations.RunSQL(EVENTS_OF_SUPERSEDED, migrations.RunSQL.noop),
    ]
