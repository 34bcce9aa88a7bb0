import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.text
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def rebuild_place(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    """A generated column cannot be altered. Dropping it drops its indexes too."""
    finding = apps.get_model("findings", "Finding")
    place = finding._meta.get_field("place")
    editor.remove_field(finding, place)
    editor.add_field(finding, place)
    for index in finding._meta.indexes:
        if "place" in index.fields:
            editor.add_index(finding, index)


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0021_source_runs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="SeveritySetting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tool", models.TextField()),
                ("rule", models.TextField(blank=True)),
                (
                    "severity",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("info", "Info"),
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ],
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="finding",
            name="owner_severity",
            field=models.TextField(
                blank=True,
                choices=[
                    ("info", "Info"),
                    ("low", "Low"),
                    ("medium", "Medium"),
                    ("high", "High"),
                    ("critical", "Critical"),
                ],
                db_default="",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="stock_reasons",
            field=models.JSONField(null=True),
        ),
        migrations.RunPython(migrations.RunPython.noop, rebuild_place),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="finding",
                    name="place",
                    field=models.GeneratedField(
                        db_persist=True,
                        expression=django.db.models.expressions.CombinedExpression(
                            models.Case(
                                models.When(models.Q(("decided_severity", "info")), then=40),
                                models.When(models.Q(("decided_severity", "low")), then=30),
                                models.When(models.Q(("decided_severity", "medium")), then=20),
                                models.When(models.Q(("decided_severity", "high")), then=10),
                                models.When(models.Q(("decided_severity", "critical")), then=0),
                                models.When(models.Q(("owner_severity", "info")), then=40),
                                models.When(models.Q(("owner_severity", "low")), then=30),
                                models.When(models.Q(("owner_severity", "medium")), then=20),
                                models.When(models.Q(("owner_severity", "high")), then=10),
                                models.When(models.Q(("owner_severity", "critical")), then=0),
                                models.When(models.Q(("claimed_severity", "info")), then=40),
                                models.When(models.Q(("claimed_severity", "low")), then=30),
                                models.When(models.Q(("claimed_severity", "medium")), then=20),
                                models.When(models.Q(("claimed_severity", "high")), then=10),
                                models.When(models.Q(("claimed_severity", "critical")), then=0),
                            ),
                            "+",
                            models.Case(
                                models.When(
                                    models.Q(("verdict", "unsupported"), ("evidence", "refused"), _connector="OR"),
                                    then=4,
                                ),
                                models.When(then=0, verdict="supported"),
                                models.When(evidence__in=["anchored", "repaired"], then=1),
                                models.When(evidence__in=["edited", "located"], then=2),
                                default=3,
                            ),
                        ),
                        output_field=models.SmallIntegerField(),
                    ),
                ),
            ]
        ),
        migrations.RunPython(rebuild_place, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="anchoring",
            index=models.Index(
                django.db.models.expressions.RawSQL(
                    "(coalesce(\n    jsonb_path_query_first(exhibits, '$[*] ? (@.role == \"sink\" && exists(@.lines)).digest'),\n    jsonb_path_query_first(exhibits, '$[0] ? (exists(@.lines)).digest')\n) #>> '{}') COLLATE \"C\"",
                    (),
                ),
                name="anchorings_by_excerpt",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(condition=models.Q(("action", "reject")), fields=["by", "-id"], name="rejections"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=django.contrib.postgres.indexes.GinIndex(
                django.contrib.postgres.indexes.OpClass(
                    django.db.models.functions.text.Upper("reason"), name="gin_trgm_ops"
                ),
                condition=models.Q(("by__isnull", False)),
                name="search_reasons",
            ),
        ),
        migrations.AddIndex(
            model_name="excerpt",
            index=django.contrib.postgres.indexes.GinIndex(
                django.contrib.postgres.indexes.OpClass(
                    django.db.models.functions.text.Upper(
                        django.db.models.expressions.RawSQL(
                            "left(btrim(regexp_replace(left(text, 600), '\\s+', ' ', 'g')), 160)", ()
                        )
                    ),
                    name="gin_trgm_ops",
                ),
                name="search_code",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("hidden", False), ("state__in", ("promoted", "rejected", "published"))),
                fields=["project", "path", "tool"],
                name="decided",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(("owner_severity__in", ["info", "low", "medium", "high", "critical", ""])),
                name="finding_owner_severity_is_known",
            ),
        ),
        migrations.AddField(
            model_name="severitysetting",
            name="by",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="severitysetting",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="severity_settings",
                to="findings.project",
            ),
        ),
        migrations.AddIndex(
            model_name="severitysetting",
            index=models.Index(fields=["project", "tool", "rule", "-id"], name="severity_of_rule"),
        ),
        migrations.AddConstraint(
            model_name="severitysetting",
            constraint=models.CheckConstraint(
                condition=models.Q(("severity__in", ["info", "low", "medium", "high", "critical", ""])),
                name="severitysetting_severity_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="severitysetting",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="5ebc940f03b047b42209d32392defffda9585836",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_2d21b",
                    table="findings_severitysetting",
                    when="BEFORE",
                ),
            ),
        ),
    ]
