from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0019_answers_and_functions"),
    ]

    operations = [
        migrations.AddField(
            model_name="discovery",
            name="details",
            field=models.JSONField(null=True),
        ),
    ]
