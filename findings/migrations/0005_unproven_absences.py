"""Two more reasons why a finding is unreported."""

from django.db import migrations, models

REASONS = [
    "removed",
    "changed",
    "no_source",
    "run_partial",
    "run_failed",
    "unexamined",
    "unsearched",
    "rule_unused",
    "unchanged",
    "other_tree",
    "late",
    "commented",
    "unproven",
]


class Migration(migrations.Migration):
    dependencies = [("findings", "0004_stored_responses")]

    operations = [
        migrations.RemoveConstraint(model_name="track", name="track_presence_reason_is_known"),
        migrations.AlterField(
            model_name="track",
            name="presence_reason",
            field=models.TextField(
                blank=True, choices=[(each, each.replace("_", " ").capitalize()) for each in REASONS], db_default=""
            ),
        ),
        migrations.AddConstraint(
            model_name="track",
            constraint=models.CheckConstraint(
                condition=models.Q(("presence_reason__in", [*REASONS, ""])), name="track_presence_reason_is_known"
            ),
        ),
    ]
