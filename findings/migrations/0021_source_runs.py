from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0020_details"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="run",
            name="run_origin_is_known",
        ),
        migrations.AlterField(
            model_name="run",
            name="origin",
            field=models.TextField(
                choices=[("import", "Import"), ("review", "Review"), ("analyst", "Analyst"), ("source", "Source")]
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("origin__in", ["import", "review", "analyst", "source"])),
                name="run_origin_is_known",
            ),
        ),
    ]
