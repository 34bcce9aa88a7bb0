import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0016_time_zones"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Dismissal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("assigned", "Assigned"),
                            ("approve", "Approve"),
                            ("no_approver", "No approver"),
                            ("sent_back", "Sent back"),
                            ("dispute", "Dispute"),
                            ("reopened", "Reopened"),
                            ("published_gone", "Published gone"),
                            ("no_tester", "No tester"),
                            ("no_analyst", "No analyst"),
                            ("question", "Question"),
                            ("blocked", "Blocked"),
                            ("handed_back", "Handed back"),
                            ("reply", "Reply"),
                            ("result", "Result"),
                            ("answer", "Answer"),
                            ("mention", "Mention"),
                        ]
                    ),
                ),
                (
                    "role",
                    models.TextField(
                        choices=[
                            ("viewer", "Viewer"),
                            ("tester", "Tester"),
                            ("reviewer", "Reviewer"),
                            ("approver", "Approver"),
                            ("owner", "Owner"),
                        ]
                    ),
                ),
                ("pooled", models.BooleanField()),
                (
                    "excluded",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), default=list, size=None
                    ),
                ),
                ("dismissible", models.BooleanField()),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="event",
            name="event_action_is_known",
        ),
        migrations.RemoveConstraint(
            model_name="unknownevent",
            name="unknownevent_step_is_known",
        ),
        migrations.RemoveIndex(
            model_name="unknown",
            name="disputed_tests",
        ),
        migrations.AddField(
            model_name="runtimeresult",
            name="preconditions_shown",
            field=django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), db_default=[], size=None),
        ),
        migrations.AddField(
            model_name="runtimeresult",
            name="private_environment",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="runtimeresult",
            name="version",
            field=models.TextField(blank=True, db_default=""),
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
                    ("retract", "Retract"),
                    ("reopen", "Reopen"),
                    ("undo", "Undo"),
                    ("strike", "Strike"),
                    ("add_exhibit", "Add exhibit"),
                    ("merge", "Merge"),
                    ("split", "Split"),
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
                    ("remediation", "Remediation"),
                    ("purge", "Purge"),
                ]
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
                    ("comment", "Comment"),
                    ("question", "Question"),
                    ("block", "Block"),
                    ("hand_back", "Hand back"),
                ]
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
                            "retract",
                            "reopen",
                            "undo",
                            "strike",
                            "add_exhibit",
                            "merge",
                            "split",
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
                            "remediation",
                            "purge",
                        ],
                    )
                ),
                name="event_action_is_known",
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
                            "comment",
                            "question",
                            "block",
                            "hand_back",
                        ],
                    )
                ),
                name="unknownevent_step_is_known",
            ),
        ),
        migrations.AddField(
            model_name="dismissal",
            name="by",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="dismissal",
            name="project",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="findings.project"
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="finding",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="turns", to="findings.finding"
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="project",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="turns", to="findings.project"
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="unknown",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="turns", to="findings.unknown"
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dismissal",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="6a6c8e64986320bcce2666c85786047adb54a0bb",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_757ea",
                    table="findings_dismissal",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("user__isnull", False)), fields=["user", "pooled", "id"], name="turns_of_a_person"
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("pooled", True)), fields=["project", "kind", "id"], name="turns_of_a_role"
            ),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "kind__in",
                        [
                            "assigned",
                            "approve",
                            "no_approver",
                            "sent_back",
                            "dispute",
                            "reopened",
                            "published_gone",
                            "no_tester",
                            "no_analyst",
                            "question",
                            "blocked",
                            "handed_back",
                            "reply",
                            "result",
                            "answer",
                            "mention",
                        ],
                    )
                ),
                name="turn_kind_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["viewer", "tester", "reviewer", "approver", "owner"])),
                name="turn_role_is_known",
            ),
        ),
    ]
