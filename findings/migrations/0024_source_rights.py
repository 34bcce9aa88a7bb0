from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0023_written_reports"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="token",
            name="token_has_a_right",
        ),
        migrations.AddField(
            model_name="token",
            name="can_read_source",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("failed_gate", "reachability"), ("state", "rejected")),
                fields=["project"],
                name="rejected_as_unreachable",
            ),
        ),
        migrations.AddConstraint(
            model_name="token",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("can_read", True), ("can_import", True), ("can_read_source", True), _connector="OR"
                ),
                name="token_has_a_right",
            ),
        ),
    ]
