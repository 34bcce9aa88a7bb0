"""An answer can be outdated, and PostgreSQL works out which function each unknown names, also for those it has."""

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
        migrations.AddIndex(
            model_name="unknown",
            index=models.Index(
                condition=models.Q(("function", ""), _negated=True),
                fields=["project", "function"],
                name="unknowns_by_function",
            ),
        ),
    ]
