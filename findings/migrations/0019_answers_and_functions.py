import django.db.models.functions.comparison
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0018_vendors"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="turn",
            name="turn_kind_is_known",
        ),
        migrations.AddField(
            model_name="unknown",
            name="function",
            field=models.GeneratedField(
                db_persist=True,
                expression=django.db.models.functions.text.Left(
                    django.db.models.functions.comparison.Coalesce(
                        models.Func(
                            "assertion",
                            models.Value("([A-Za-z_][A-Za-z0-9_]*)[(][)]"),
                            function="substring",
                            output_field=models.TextField(),
                        ),
                        models.Func(
                            "assertion",
                            models.Value("`([A-Za-z_][A-Za-z0-9_]*)[`(]"),
                            function="substring",
                            output_field=models.TextField(),
                        ),
                        models.Value(""),
                        output_field=models.TextField(),
                    ),
                    200,
                ),
                output_field=models.TextField(),
            ),
        ),
        migrations.AddField(
            model_name="unknown",
            name="outdated",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="turn",
            name="kind",
            field=models.TextField(
                choices=[
                    ("assigned", "Assigned"),
                    ("approve", "Approve"),
                    ("no_approver", "No approver"),
                    ("sent_back", "Sent back"),
                    ("dispute", "Dispute"),
                    ("reopened", "Reopened"),
                    ("revision", "Revision"),
                    ("revision_declined", "Revision declined"),
                    ("unsent", "Unsent"),
                    ("follow_up", "Follow up"),
                    ("published_gone", "Published gone"),
                    ("published_back", "Published back"),
                    ("second_look", "Second look"),
                    ("corrected", "Corrected"),
                    ("retracted", "Retracted"),
                    ("no_verdict", "No verdict"),
                    ("fix_verified", "Fix verified"),
                    ("fixed_in", "Fixed in"),
                    ("fix_failed", "Fix failed"),
                    ("no_tester", "No tester"),
                    ("no_analyst", "No analyst"),
                    ("question", "Question"),
                    ("blocked", "Blocked"),
                    ("handed_back", "Handed back"),
                    ("reply", "Reply"),
                    ("result", "Result"),
                    ("answer", "Answer"),
                    ("outdated", "Outdated"),
                    ("mention", "Mention"),
                ]
            ),
        ),
        migrations.AddIndex(
            model_name="unknown",
            index=models.Index(
                condition=models.Q(("function", ""), _negated=True),
                fields=["project", "function"],
                name="unknowns_by_function",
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
                            "revision",
                            "revision_declined",
                            "unsent",
                            "follow_up",
                            "published_gone",
                            "published_back",
                            "second_look",
                            "corrected",
                            "retracted",
                            "no_verdict",
                            "fix_verified",
                            "fixed_in",
                            "fix_failed",
                            "no_tester",
                            "no_analyst",
                            "question",
                            "blocked",
                            "handed_back",
                            "reply",
                            "result",
                            "answer",
                            "outdated",
                            "mention",
                        ],
                    )
                ),
                name="turn_kind_is_known",
            ),
        ),
    ]
