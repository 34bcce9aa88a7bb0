import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0022_daily_page"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="event",
            name="event_action_is_known",
        ),
        migrations.RemoveConstraint(
            model_name="run",
            name="run_origin_is_known",
        ),
        migrations.AddField(
            model_name="run",
            name="caused_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="rechecks",
                to="findings.run",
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
        migrations.AlterField(
            model_name="run",
            name="origin",
            field=models.TextField(
                choices=[
                    ("import", "Import"),
                    ("review", "Review"),
                    ("analyst", "Analyst"),
                    ("source", "Source"),
                    ("written", "Written"),
                    ("recheck", "Recheck"),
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
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("origin__in", ["import", "review", "analyst", "source", "written", "recheck"])),
                name="run_origin_is_known",
            ),
        ),
    ]
