"""Keeps why a finding is absent for each branch, and lets a run be set aside."""

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models

PRESENCES = ["present", "gone", "unreported", "set_aside"]
REASONS = ["removed", "changed", "no_source", "run_partial", "run_failed", "unexamined", "unsearched", "rule_unused"]
REASONS += ["unchanged", "other_tree", "late", "commented", "unproven"]

# Only a finding's current reason was kept. It goes to the last run that left the finding out.
MOVE_REASONS = """
    SET CONSTRAINTS ALL IMMEDIATE;
    INSERT INTO findings_absence (finding_id, branch, presence, reason, run_id, last_seen_id)
    SELECT finding.id, '', CASE WHEN presence_reason IN ('removed', 'changed', 'no_source') THEN 'gone' ELSE 'unreported' END,
        presence_reason, coalesce(left_out.run_id, last_seen_id, anchoring.run_id), coalesce(last_seen_id, anchoring.run_id)
    FROM findings_track AS track
    JOIN findings_finding AS finding ON finding.id = track.finding_id
    JOIN findings_anchoring AS anchoring ON anchoring.id = track.anchoring_id
    LEFT JOIN (
        SELECT finding_id, max(run_id) AS run_id FROM findings_sightings, unnest(findings) AS finding_id
        WHERE change IN ('gone', 'unreported') GROUP BY finding_id
    ) AS left_out ON left_out.finding_id = finding.id
    WHERE presence_reason <> '' AND finding.branch = '';

    ANALYZE findings_absence;
    ALTER TABLE findings_sightings DISABLE TRIGGER USER;
    UPDATE findings_sightings AS list SET (reasons, last_seen) = (
        SELECT array_agg(coalesce(reason, '') ORDER BY place), array_agg(coalesce(last_seen_id, 0) ORDER BY place)
        FROM unnest(list.findings) WITH ORDINALITY AS listed (id, place)
        LEFT JOIN findings_absence AS absence ON absence.finding_id = listed.id AND absence.run_id = list.run_id
    ) WHERE change IN ('gone', 'unreported');
    ALTER TABLE findings_sightings ENABLE TRIGGER USER;

    -- What only a late run of another branch reported is unreported on that branch.
    WITH run AS (
        SELECT run.*, run.scanned_at < previous.scanned_at AS late
        FROM findings_run AS run JOIN findings_run AS previous ON previous.id = run.previous_id WHERE run.branch <> ''
    )
    INSERT INTO findings_absence (finding_id, branch, presence, reason, run_id, last_seen_id)
    SELECT finding_id, branch, 'unreported', 'late', run.id, run.id
    FROM run JOIN findings_sightings ON run_id = run.id AND change = 'new', unnest(findings) AS finding_id
    WHERE late AND NOT EXISTS (
        SELECT FROM run AS later JOIN findings_sightings AS again ON again.run_id = later.id
        WHERE later.branch = run.branch AND later.id > run.id AND NOT later.late AND finding_id = ANY(again.findings)
    );
    UPDATE findings_finding SET presence = 'present' WHERE branch <> '' AND presence = 'unreported';

    DELETE FROM findings_coveragepage;
"""
MOVE_REASONS_BACK = """
    SET CONSTRAINTS ALL IMMEDIATE;
    UPDATE findings_track AS track SET presence_reason = reason, last_seen_id = absence.last_seen_id
    FROM findings_absence AS absence WHERE absence.finding_id = track.finding_id AND branch = '';
"""

# PostgreSQL changes a generated column only by making it again, and with it the indexes that name it.
SHOWN = models.Q(hidden=False)
REPORTED = models.Q(branch="") & models.Q(suppressed=False) & models.Q(presence__in=["present", "unreported"])
IN_QUEUE = models.Q(merged_into__isnull=True) & (REPORTED | models.Q(upheld=True))
HIDDEN = models.Case(models.When(IN_QUEUE, then=False), default=True)


def _queue_index(field: str, condition: models.Q = SHOWN, include: list[str] | None = None) -> models.Index:
    fields = ["project", field, "state", "place", "id"]
    return models.Index(fields=fields, name=f"queue_by_{field}", condition=condition, include=include)


INDEXES_OF_SHOWN = [
    models.Index(fields=["project", "state", "place", "id"], name="queue_shown", condition=SHOWN),
    *map(_queue_index, ["tool", "rule", "evidence"]),
    *(_queue_index(field, SHOWN & ~models.Q((field, ""))) for field in ["verdict", "component", "flag"]),
    _queue_index("cve", SHOWN & ~models.Q(cve=""), include=["version"]),
    _queue_index("assignee", SHOWN & models.Q(assignee__isnull=False)),
]


def _choices(values: list[str]) -> list[tuple[str, str]]:
    return [(each, each.replace("_", " ").capitalize()) for each in values]


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0008_amendments"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Absence",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("branch", models.TextField(blank=True)),
                (
                    "presence",
                    models.TextField(choices=_choices(PRESENCES)),
                ),
                (
                    "reason",
                    models.TextField(
                        blank=True,
                        choices=_choices(REASONS),
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Overwritten",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="findings.run",
                    ),
                ),
                ("tracks", models.JSONField()),
                ("unknowns", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="SetAside",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reason", models.TextField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="finding",
            name="finding_presence_is_known",
        ),
        migrations.AddField(
            model_name="run",
            name="unrelated_source",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="sightings",
            name="last_seen",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], size=None
            ),
        ),
        migrations.AddField(
            model_name="sightings",
            name="reasons",
            field=django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), db_default=[], size=None),
        ),
        migrations.AlterField(
            model_name="finding",
            name="presence",
            field=models.TextField(choices=_choices(PRESENCES)),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("run__isnull", False)), fields=["run", "action"], name="events_of_run"
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(("presence__in", ["present", "gone", "unreported", "set_aside"])),
                name="finding_presence_is_known",
            ),
        ),
        migrations.AddField(
            model_name="absence",
            name="finding",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="absences",
                to="findings.finding",
            ),
        ),
        migrations.AddField(
            model_name="absence",
            name="last_seen",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="findings.run"
            ),
        ),
        migrations.AddField(
            model_name="absence",
            name="run",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="findings.run"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="overwritten",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="f90c4c593db6e5ffe6921be1d69f580a5567b087",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_d21e8",
                    table="findings_overwritten",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddField(
            model_name="setaside",
            name="by",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="setaside",
            name="run",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="set_aside", to="findings.run"
            ),
        ),
        migrations.AddIndex(
            model_name="absence",
            index=models.Index(fields=["branch", "reason"], name="absences_by_reason"),
        ),
        migrations.AddConstraint(
            model_name="absence",
            constraint=models.UniqueConstraint(fields=("finding", "branch"), name="one_absence_each"),
        ),
        migrations.AddConstraint(
            model_name="absence",
            constraint=models.CheckConstraint(
                condition=models.Q(("presence__in", ["gone", "unreported"])), name="absence_is_absent"
            ),
        ),
        migrations.AddConstraint(
            model_name="absence",
            constraint=models.CheckConstraint(
                condition=models.Q(("reason__in", [*REASONS, ""])),
                name="absence_reason_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="setaside",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="767e2f5905fa59bf0ec2a39216e30c6ee29c4025",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_a2c92",
                    table="findings_setaside",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.RunSQL([MOVE_REASONS], [MOVE_REASONS_BACK]),
        migrations.RemoveConstraint(
            model_name="track",
            name="track_presence_reason_is_known",
        ),
        migrations.RemoveIndex(
            model_name="track",
            name="absences",
        ),
        migrations.RemoveField(
            model_name="track",
            name="last_seen",
        ),
        migrations.RemoveField(
            model_name="track",
            name="presence_reason",
        ),
        *(migrations.RemoveIndex(model_name="finding", name=index.name) for index in INDEXES_OF_SHOWN),
        migrations.RemoveField(model_name="finding", name="hidden"),
        migrations.AddField(
            model_name="finding",
            name="hidden",
            field=models.GeneratedField(expression=HIDDEN, output_field=models.BooleanField(), db_persist=True),
        ),
        *(migrations.AddIndex(model_name="finding", index=index) for index in INDEXES_OF_SHOWN),
    ]
