from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0024_source_rights"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="anchoring",
            name="anchoring_grade_is_known",
        ),
        migrations.RemoveConstraint(
            model_name="finding",
            name="finding_evidence_is_known",
        ),
        migrations.AlterField(
            model_name="anchoring",
            name="grade",
            field=models.TextField(
                choices=[
                    ("anchored", "Anchored"),
                    ("repaired", "Repaired"),
                    ("edited", "Edited"),
                    ("located", "Located"),
                    ("unchecked", "Unchecked"),
                    ("refused", "Refused"),
                    ("none", "None"),
                ]
            ),
        ),
        migrations.AlterField(
            model_name="finding",
            name="evidence",
            field=models.TextField(
                choices=[
                    ("anchored", "Anchored"),
                    ("repaired", "Repaired"),
                    ("edited", "Edited"),
                    ("located", "Located"),
                    ("unchecked", "Unchecked"),
                    ("refused", "Refused"),
                    ("none", "None"),
                ]
            ),
        ),
        migrations.AddConstraint(
            model_name="anchoring",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("grade__in", ["anchored", "repaired", "edited", "located", "unchecked", "refused", "none"])
                ),
                name="anchoring_grade_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("evidence__in", ["anchored", "repaired", "edited", "located", "unchecked", "refused", "none"])
                ),
                name="finding_evidence_is_known",
            ),
        ),
    ]
