import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0014_restores"),
    ]

    operations = [
        migrations.CreateModel(
            name="MaskedRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.TextField()),
                ("key", models.TextField()),
                ("template", models.JSONField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="absence",
            name="absence_reason_is_known",
        ),
        migrations.AddField(
            model_name="purge",
            name="unmasks",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AlterField(
            model_name="absence",
            name="reason",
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
                    ("commented", "Commented"),
                    ("unproven", "Unproven"),
                    ("refiled", "Refiled"),
                ],
            ),
        ),
        migrations.AddConstraint(
            model_name="absence",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "reason__in",
                        [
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
                            "refiled",
                            "",
                        ],
                    )
                ),
                name="absence_reason_is_known",
            ),
        ),
        migrations.AddField(
            model_name="maskedrow",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="findings.project"
            ),
        ),
    ]
