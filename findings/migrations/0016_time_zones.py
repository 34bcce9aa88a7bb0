from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0015_unmasking"),
    ]

    operations = [
        migrations.AddField(
            model_name="profile",
            name="time_zone",
            field=models.TextField(db_default="UTC", default="UTC"),
        ),
    ]
