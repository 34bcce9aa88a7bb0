"""Amendments. Each stored publication gets number 0, which holds the disclosure that it showed until then."""

import django.db.models.deletion
import django.utils.timezone
import msgspec
import pgtrigger.compiler
import pgtrigger.migrations
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from verifier.published_advisory import digest_of_content

FIELDS = ("sent_on", "acknowledged_on", "fixed_on", "fixed_in", "cve", "embargo_until")


def carry_disclosures_over(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    amendment, publication = apps.get_model("findings", "Amendment"), apps.get_model("findings", "Publication")
    columns = [f"finding__disclosure__{name}" for name in ("changed_at", *FIELDS)]
    disclosed = publication.objects.filter(finding__disclosure__isnull=False).order_by("pk")
    rows = []
    for pk, basis, published_at, changed_at, *values in disclosed.values_list("pk", "digest", "at", *columns):
        at, disclosure = changed_at or published_at, dict(zip(FIELDS, values, strict=True))
        content = msgspec.to_builtins({"basis": basis, "number": 0, "by": "", "at": at, "disclosure": disclosure})
        rows.append(amendment(publication_id=pk, number=0, at=at, content=content, digest=digest_of_content(content)))
    amendment.objects.bulk_create(rows, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0007_unknown_proofs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Amendment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("content", models.JSONField()),
                ("digest", models.TextField()),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "publication",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="amendments",
                        to="findings.publication",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(fields=("publication", "number"), name="amendments_are_numbered")
                ],
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="amendment",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="9c4eec40ad1c9bb06098fd6a2d91f008ebcbe02f",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_b18dc",
                    table="findings_amendment",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.RunPython(carry_disclosures_over, migrations.RunPython.noop),
    ]
