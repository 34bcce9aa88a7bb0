"""Stores why a finding is absent as a value of `AbsenceReason`. Release 0.1.0 stored the sentence that it showed."""

import json

from django.db import migrations, models

SENTENCES = {
    "removed": "Its sink's text is no longer in the source.",
    "changed": "The run examined its file with its rule, and a cited file has changed.",
    "no_source": "The run examined its file with its rule, and no source is pinned.",
    "run_partial": "The run is partial, so its silence means nothing.",
    "run_failed": "The run is failed, so its silence means nothing.",
    "unexamined": "The run does not say that it examined this file.",
    "unsearched": "The run does not say that it examined this file. Its text may stand in a changed file that was not sent or is too large.",
    "rule_unused": "The run did not use this rule.",
    "unchanged": "The run examined its file, but the code has not changed.",
    "other_tree": "The run's source does not look like the same tree.",
    "late": "A newer run does not report it.",
}
TRANSLATE = "UPDATE findings_track SET presence_reason = coalesce(%s::jsonb ->> presence_reason, '') WHERE presence_reason <> ''"


class Migration(migrations.Migration):
    dependencies = [("findings", "0002_session_backend")]

    operations = [
        migrations.RemoveIndex(model_name="track", name="absences"),
        migrations.RunSQL(
            sql=[(TRANSLATE, [json.dumps({sentence: reason for reason, sentence in SENTENCES.items()})])],
            reverse_sql=[(TRANSLATE, [json.dumps(SENTENCES)])],
        ),
        migrations.AlterField(
            model_name="track",
            name="presence_reason",
            field=models.TextField(
                blank=True,
                choices=[
                    ("removed", "Removed"),
                    ("changed", "Changed"),
                    ("no_source", "No source"),
                    ("run_partial", "Run partial"),
                    ("run_failed", "Run failed"),
                    ("unexamined", "Unexamined"),
                    ("unsearched", "Unsearched"),
                    ("rule_unused", "Rule unused"),
                    ("unchanged", "Unchanged"),
                    ("other_tree", "Other tree"),
                    ("late", "Late"),
                ],
                db_default="",
            ),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(
                condition=models.Q(("presence_reason", ""), _negated=True), fields=["presence_reason"], name="absences"
            ),
        ),
        migrations.AddConstraint(
            model_name="track",
            constraint=models.CheckConstraint(
                condition=models.Q(("presence_reason__in", [*SENTENCES, ""])), name="track_presence_reason_is_known"
            ),
        ),
    ]
