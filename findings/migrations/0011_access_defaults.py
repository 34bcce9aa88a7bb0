"""Profiles and public names. A sign-in link from before fits no password, so it ends here."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("findings", "0010_one_day_of_the_fix"),
    ]

    operations = [
        migrations.CreateModel(
            name="Profile",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="profile",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("can_create_projects", models.BooleanField(default=False)),
                ("public_name", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="correction",
            name="signed",
            field=models.TextField(default="an approver"),
        ),
        migrations.AddField(
            model_name="signinlink",
            name="password_digest",
            field=models.TextField(default=""),
        ),
    ]
