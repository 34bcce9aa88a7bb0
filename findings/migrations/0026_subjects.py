import django.db.models.deletion
import django.db.models.expressions
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import ProjectState


class AlterGeneratedField(migrations.AlterField):
    """PostgreSQL cannot alter one before version 17. It is dropped, with its indexes, and added again."""

    def database_forwards(
        self, app_label: str, schema_editor: BaseDatabaseSchemaEditor, from_state: ProjectState, to_state: ProjectState
    ) -> None:
        old, new = (state.apps.get_model(app_label, self.model_name) for state in (from_state, to_state))
        schema_editor.remove_field(old, old._meta.get_field(self.name))
        schema_editor.add_field(new, new._meta.get_field(self.name))
        with schema_editor.connection.cursor() as cursor:
            kept = schema_editor.connection.introspection.get_constraints(cursor, new._meta.db_table)
        for index in new._meta.indexes:
            if index.name not in kept:
                schema_editor.add_index(new, index)


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0025_edited_grade"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="EpssScore",
            fields=[
                ("cve", models.TextField(db_collation="C", primary_key=True, serialize=False)),
                ("score", models.FloatField()),
                ("percentile", models.FloatField(null=True)),
                ("scored_on", models.DateField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="OldDecision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("product", models.TextField()),
                ("key", models.TextField()),
                ("title", models.TextField()),
                ("place", models.TextField(blank=True)),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("false_positive", "False positive"),
                            ("out_of_scope", "Out of scope"),
                            ("used_in_tests", "Used in tests"),
                            ("mitigated", "Mitigated"),
                            ("verified", "Verified"),
                            ("risk_accepted", "Risk accepted"),
                        ]
                    ),
                ),
                ("author", models.TextField(blank=True)),
                ("decided_on", models.DateField(null=True)),
                ("expires_on", models.DateField(null=True)),
                ("reason", models.TextField(blank=True)),
                ("doubt", models.TextField(blank=True)),
                ("accepted", models.BooleanField(db_default=False)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="absence",
            name="absence_reason_is_known",
        ),
        migrations.RemoveConstraint(
            model_name="event",
            name="event_action_is_known",
        ),
        migrations.AddField(
            model_name="finding",
            name="revoked",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="finding",
            name="subject",
            field=models.TextField(
                choices=[("code", "Code"), ("package", "Package"), ("secret", "Secret"), ("endpoint", "Endpoint")],
                db_default="code",
            ),
        ),
        migrations.AddField(
            model_name="finding",
            name="threat",
            field=models.SmallIntegerField(db_default=0),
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
                    ("rescanned", "Rescanned"),
                    ("upgraded", "Upgraded"),
                    ("unscanned", "Unscanned"),
                    ("same_manifest", "Same manifest"),
                    ("may_still_work", "May still work"),
                ],
            ),
        ),
        migrations.AlterField(
            model_name="event",
            name="action",
            field=models.TextField(
                choices=[
                    ("promote", "Promote"),
                    ("reject", "Reject"),
                    ("downgrade", "Downgrade"),
                    ("score", "Score"),
                    ("ask", "Ask"),
                    ("answer", "Answer"),
                    ("dispute", "Dispute"),
                    ("resolve", "Resolve"),
                    ("withdraw", "Withdraw"),
                    ("edit_advisory", "Edit advisory"),
                    ("send_back", "Send back"),
                    ("publish", "Publish"),
                    ("correct", "Correct"),
                    ("propose_revision", "Propose revision"),
                    ("decline_revision", "Decline revision"),
                    ("revise", "Revise"),
                    ("retract", "Retract"),
                    ("reopen", "Reopen"),
                    ("undo", "Undo"),
                    ("strike", "Strike"),
                    ("add_exhibit", "Add exhibit"),
                    ("relabel", "Relabel"),
                    ("merge", "Merge"),
                    ("split", "Split"),
                    ("revoke", "Revoke"),
                    ("assign", "Assign"),
                    ("comment", "Comment"),
                    ("evidence_changed", "Evidence changed"),
                    ("nearby_changed", "Nearby changed"),
                    ("gone", "Gone"),
                    ("back", "Back"),
                    ("verified", "Verified"),
                    ("unknown", "Unknown"),
                    ("test", "Test"),
                    ("disclosure", "Disclosure"),
                    ("vendor", "Vendor"),
                    ("retest", "Retest"),
                    ("remediation", "Remediation"),
                    ("purge", "Purge"),
                ]
            ),
        ),
        AlterGeneratedField(
            model_name="finding",
            name="hidden",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Case(
                    models.When(
                        models.Q(
                            ("merged_into__isnull", True),
                            models.Q(
                                models.Q(
                                    ("branch", ""), ("suppressed", False), ("presence__in", ["present", "unreported"])
                                ),
                                ("upheld", True),
                                _connector="OR",
                            ),
                            ("revoked", False),
                        ),
                        then=False,
                    ),
                    default=True,
                ),
                output_field=models.BooleanField(),
            ),
        ),
        AlterGeneratedField(
            model_name="finding",
            name="place",
            field=models.GeneratedField(
                db_persist=True,
                expression=django.db.models.expressions.CombinedExpression(
                    django.db.models.expressions.CombinedExpression(
                        models.Case(
                            models.When(models.Q(("decided_severity", "info")), then=24000),
                            models.When(models.Q(("decided_severity", "low")), then=18000),
                            models.When(models.Q(("decided_severity", "medium")), then=12000),
                            models.When(models.Q(("decided_severity", "high")), then=6000),
                            models.When(models.Q(("decided_severity", "critical")), then=0),
                            models.When(models.Q(("owner_severity", "info")), then=24000),
                            models.When(models.Q(("owner_severity", "low")), then=18000),
                            models.When(models.Q(("owner_severity", "medium")), then=12000),
                            models.When(models.Q(("owner_severity", "high")), then=6000),
                            models.When(models.Q(("owner_severity", "critical")), then=0),
                            models.When(models.Q(("claimed_severity", "info")), then=24000),
                            models.When(models.Q(("claimed_severity", "low")), then=18000),
                            models.When(models.Q(("claimed_severity", "medium")), then=12000),
                            models.When(models.Q(("claimed_severity", "high")), then=6000),
                            models.When(models.Q(("claimed_severity", "critical")), then=0),
                        ),
                        "+",
                        django.db.models.expressions.CombinedExpression(
                            django.db.models.expressions.CombinedExpression(
                                models.Value(1001), "-", models.F("threat")
                            ),
                            "*",
                            models.Value(5),
                        ),
                    ),
                    "+",
                    models.Case(
                        models.When(
                            models.Q(("verdict", "unsupported"), ("evidence", "refused"), _connector="OR"), then=4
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
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("subject", "code"), _negated=True),
                fields=["project", "subject", "state", "place", "id"],
                name="queue_by_subject",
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
                            "rescanned",
                            "upgraded",
                            "unscanned",
                            "same_manifest",
                            "may_still_work",
                            "",
                        ],
                    )
                ),
                name="absence_reason_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "action__in",
                        [
                            "promote",
                            "reject",
                            "downgrade",
                            "score",
                            "ask",
                            "answer",
                            "dispute",
                            "resolve",
                            "withdraw",
                            "edit_advisory",
                            "send_back",
                            "publish",
                            "correct",
                            "propose_revision",
                            "decline_revision",
                            "revise",
                            "retract",
                            "reopen",
                            "undo",
                            "strike",
                            "add_exhibit",
                            "relabel",
                            "merge",
                            "split",
                            "revoke",
                            "assign",
                            "comment",
                            "evidence_changed",
                            "nearby_changed",
                            "gone",
                            "back",
                            "verified",
                            "unknown",
                            "test",
                            "disclosure",
                            "vendor",
                            "retest",
                            "remediation",
                            "purge",
                        ],
                    )
                ),
                name="event_action_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(("subject__in", ["code", "package", "secret", "endpoint"])),
                name="finding_subject_is_known",
            ),
        ),
        migrations.AddField(
            model_name="olddecision",
            name="finding",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="old_decisions",
                to="findings.finding",
            ),
        ),
        migrations.AddField(
            model_name="olddecision",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="old_decisions",
                to="findings.project",
            ),
        ),
        migrations.AddConstraint(
            model_name="olddecision",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_old_decision_each"),
        ),
        migrations.AddConstraint(
            model_name="olddecision",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "outcome__in",
                        ["false_positive", "out_of_scope", "used_in_tests", "mitigated", "verified", "risk_accepted"],
                    )
                ),
                name="olddecision_outcome_is_known",
            ),
        ),
    ]
