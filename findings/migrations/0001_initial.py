import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.text
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.contrib.postgres.operations import TrigramExtension
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        TrigramExtension(),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "origin",
                    models.TextField(choices=[("import", "Import"), ("review", "Review"), ("analyst", "Analyst")]),
                ),
                ("tool", models.TextField()),
                ("tool_version", models.TextField(blank=True)),
                ("model", models.TextField(blank=True)),
                ("prompt", models.TextField(blank=True)),
                ("rewords", models.BooleanField(default=False)),
                ("format", models.TextField()),
                ("scope", models.TextField(blank=True)),
                ("branch", models.TextField(blank=True)),
                (
                    "status",
                    models.TextField(
                        choices=[("completed", "Completed"), ("partial", "Partial"), ("failed", "Failed")]
                    ),
                ),
                ("scanned_at", models.DateTimeField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("job_id", models.BigIntegerField(db_index=True, null=True)),
                ("report_name", models.TextField()),
                ("fingerprint", models.TextField()),
                ("full", models.BooleanField(default=False)),
                ("sets_presence", models.BooleanField()),
                (
                    "files",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), null=True, size=None),
                ),
                ("mapping", models.TextField(blank=True)),
                (
                    "warnings",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("changes", models.JSONField()),
                ("statuses", models.JSONField()),
                ("gap_count", models.PositiveIntegerField(default=0)),
                ("tokens", models.BigIntegerField(null=True)),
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
                    "previous",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Cached",
            fields=[
                ("cache_key", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("value", models.TextField()),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tool", models.TextField()),
                ("scope", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("version", models.PositiveIntegerField(db_default=1)),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("open", "Open"),
                            ("waiting", "Waiting"),
                            ("promoted", "Promoted"),
                            ("rejected", "Rejected"),
                            ("disputed", "Disputed"),
                            ("published", "Published"),
                            ("retracted", "Retracted"),
                        ],
                        db_default="open",
                    ),
                ),
                (
                    "decided_severity",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("info", "Info"),
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ],
                        db_default="",
                    ),
                ),
                ("vector", models.TextField(blank=True, db_default="")),
                (
                    "failed_gate",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("scope", "Scope"),
                            ("trust", "Trust"),
                            ("reachability", "Reachability"),
                            ("impact", "Impact"),
                            ("proof", "Proof"),
                            ("duplicate", "Duplicate"),
                        ],
                        db_default="",
                    ),
                ),
                (
                    "flag",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("nearby_changed", "Nearby changed"),
                            ("evidence_changed", "Evidence changed"),
                            ("test_result", "Test result"),
                        ],
                        db_default="",
                    ),
                ),
                ("struck", models.JSONField(null=True)),
                ("added", models.JSONField(null=True)),
                ("title", models.TextField()),
                ("rule", models.TextField(blank=True)),
                ("path", models.TextField(blank=True, db_collation="C")),
                ("component", models.TextField(blank=True)),
                ("cve", models.TextField(blank=True)),
                (
                    "claimed_severity",
                    models.TextField(
                        choices=[
                            ("info", "Info"),
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ]
                    ),
                ),
                ("suppressed", models.BooleanField(default=False)),
                ("search", models.TextField()),
                (
                    "evidence",
                    models.TextField(
                        choices=[
                            ("anchored", "Anchored"),
                            ("repaired", "Repaired"),
                            ("located", "Located"),
                            ("unchecked", "Unchecked"),
                            ("refused", "Refused"),
                            ("none", "None"),
                        ]
                    ),
                ),
                (
                    "verdict",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("supported", "Supported"),
                            ("downgraded", "Downgraded"),
                            ("unsupported", "Unsupported"),
                            ("needs_runtime_test", "Needs runtime test"),
                        ],
                    ),
                ),
                (
                    "presence",
                    models.TextField(choices=[("present", "Present"), ("gone", "Gone"), ("unreported", "Unreported")]),
                ),
                ("branch", models.TextField(blank=True)),
                ("upheld", models.BooleanField(db_default=False)),
                (
                    "hidden",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Case(
                            models.When(
                                models.Q(
                                    ("merged_into__isnull", True),
                                    models.Q(
                                        models.Q(
                                            ("branch", ""),
                                            ("suppressed", False),
                                            models.Q(("presence", "gone"), _negated=True),
                                        ),
                                        ("upheld", True),
                                        _connector="OR",
                                    ),
                                ),
                                then=False,
                            ),
                            default=True,
                        ),
                        output_field=models.BooleanField(),
                    ),
                ),
                (
                    "place",
                    models.GeneratedField(
                        db_persist=True,
                        expression=django.db.models.expressions.CombinedExpression(
                            models.Case(
                                models.When(
                                    models.Q(
                                        ("decided_severity", "info"),
                                        models.Q(("claimed_severity", "info"), ("decided_severity", "")),
                                        _connector="OR",
                                    ),
                                    then=40,
                                ),
                                models.When(
                                    models.Q(
                                        ("decided_severity", "low"),
                                        models.Q(("claimed_severity", "low"), ("decided_severity", "")),
                                        _connector="OR",
                                    ),
                                    then=30,
                                ),
                                models.When(
                                    models.Q(
                                        ("decided_severity", "medium"),
                                        models.Q(("claimed_severity", "medium"), ("decided_severity", "")),
                                        _connector="OR",
                                    ),
                                    then=20,
                                ),
                                models.When(
                                    models.Q(
                                        ("decided_severity", "high"),
                                        models.Q(("claimed_severity", "high"), ("decided_severity", "")),
                                        _connector="OR",
                                    ),
                                    then=10,
                                ),
                                models.When(
                                    models.Q(
                                        ("decided_severity", "critical"),
                                        models.Q(("claimed_severity", "critical"), ("decided_severity", "")),
                                        _connector="OR",
                                    ),
                                    then=0,
                                ),
                            ),
                            "+",
                            models.Case(
                                models.When(
                                    models.Q(("verdict", "unsupported"), ("evidence", "refused"), _connector="OR"),
                                    then=4,
                                ),
                                models.When(then=0, verdict="supported"),
                                models.When(evidence__in=["anchored", "repaired"], then=1),
                                models.When(evidence="located", then=2),
                                default=3,
                            ),
                        ),
                        output_field=models.SmallIntegerField(),
                    ),
                ),
                (
                    "assignee",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="merged",
                        to="findings.finding",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PinnedSource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField(choices=[("folder", "Folder"), ("git", "Git"), ("archive", "Archive")])),
                ("name", models.TextField()),
                ("location", models.TextField()),
                ("uploaded", models.BooleanField(default=False)),
                ("revision", models.TextField(blank=True)),
                ("inside", models.TextField(blank=True)),
                ("digest", models.TextField()),
                ("files", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("file_count", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(max_length=60, unique=True)),
                ("name", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("works_alone", models.BooleanField(default=False)),
                ("requires_second_factor", models.BooleanField(default=False)),
                ("is_public", models.BooleanField(default=False)),
                ("remediates", models.BooleanField(default=False)),
                ("main_branch", models.TextField(blank=True)),
                ("retention_days", models.PositiveIntegerField(default=90)),
                ("line_url", models.TextField(blank=True)),
                ("key_check", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("basis", models.TextField()),
                ("round", models.PositiveSmallIntegerField()),
                ("model", models.TextField()),
                ("prompt", models.TextField()),
                (
                    "severity",
                    models.TextField(
                        choices=[
                            ("info", "Info"),
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ]
                    ),
                ),
                ("due_on", models.DateField(null=True)),
                ("fix", models.TextField(blank=True)),
                ("fix_version", models.TextField(blank=True)),
                ("rationale", models.TextField(blank=True)),
                ("citations", models.JSONField(default=list)),
                ("tokens", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="AnswerKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("sha256", models.TextField()),
                ("digest", models.TextField()),
                ("answers", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="answer_keys",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Build",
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
                ("findings", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
            ],
        ),
        migrations.CreateModel(
            name="Disclosure",
            fields=[
                (
                    "finding",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="disclosure",
                        serialize=False,
                        to="findings.finding",
                    ),
                ),
                ("sent_on", models.DateField(null=True)),
                ("acknowledged_on", models.DateField(null=True)),
                ("fixed_on", models.DateField(null=True)),
                ("fixed_in", models.TextField(blank=True)),
                ("cve", models.TextField(blank=True)),
                ("embargo_until", models.DateField(null=True)),
                ("changed_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Discovery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.TextField()),
                ("ref", models.TextField()),
                ("rule", models.TextField(blank=True)),
                ("title", models.TextField()),
                ("claim", models.TextField(blank=True)),
                (
                    "severity",
                    models.TextField(
                        choices=[
                            ("info", "Info"),
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ]
                    ),
                ),
                ("confidence", models.FloatField(null=True)),
                ("cwe", models.JSONField(default=list)),
                ("cve", models.TextField(blank=True)),
                ("root", models.TextField(blank=True)),
                ("component", models.TextField(blank=True)),
                ("component_type", models.TextField(blank=True)),
                ("component_version", models.TextField(blank=True)),
                ("preconditions", models.JSONField(default=list)),
                ("cautions", models.JSONField(default=list)),
                ("suppressed", models.BooleanField(default=False)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="discoveries", to="findings.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Anchoring",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.TextField()),
                ("evidence", models.TextField()),
                ("surroundings", models.TextField()),
                (
                    "grade",
                    models.TextField(
                        choices=[
                            ("anchored", "Anchored"),
                            ("repaired", "Repaired"),
                            ("located", "Located"),
                            ("unchecked", "Unchecked"),
                            ("refused", "Refused"),
                            ("none", "None"),
                        ]
                    ),
                ),
                ("line", models.IntegerField(null=True)),
                ("exhibits", models.JSONField()),
                ("identity", models.JSONField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="anchorings", to="findings.run"
                    ),
                ),
                (
                    "finding",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="anchorings", to="findings.finding"
                    ),
                ),
                (
                    "discovery",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="anchorings",
                        to="findings.discovery",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "action",
                    models.TextField(
                        choices=[
                            ("promote", "Promote"),
                            ("reject", "Reject"),
                            ("downgrade", "Downgrade"),
                            ("score", "Score"),
                            ("ask", "Ask"),
                            ("answer", "Answer"),
                            ("dispute", "Dispute"),
                            ("resolve", "Resolve"),
                            ("withdraw", "Withdraw"),
                            ("edit_advisory", "Edit advisory"),
                            ("publish", "Publish"),
                            ("correct", "Correct"),
                            ("retract", "Retract"),
                            ("reopen", "Reopen"),
                            ("undo", "Undo"),
                            ("strike", "Strike"),
                            ("add_exhibit", "Add exhibit"),
                            ("merge", "Merge"),
                            ("split", "Split"),
                            ("assign", "Assign"),
                            ("comment", "Comment"),
                            ("evidence_changed", "Evidence changed"),
                            ("nearby_changed", "Nearby changed"),
                            ("gone", "Gone"),
                            ("back", "Back"),
                            ("verified", "Verified"),
                            ("unknown", "Unknown"),
                            ("test", "Test"),
                            ("disclosure", "Disclosure"),
                            ("remediation", "Remediation"),
                            ("purge", "Purge"),
                        ]
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("summary", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("version", models.PositiveIntegerField(null=True)),
                ("evidence", models.TextField(blank=True)),
                ("before", models.JSONField(default=dict)),
                ("after", models.JSONField(default=dict)),
                ("data", models.JSONField(default=dict)),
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
                    "finding",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="events", to="findings.finding"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Experiment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("agent", models.TextField(blank=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                ("title", models.TextField()),
                ("hypothesis", models.TextField()),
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
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="experiments",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExperimentEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("agent", models.TextField(blank=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("baseline", "Baseline"),
                            ("attach", "Attach"),
                            ("propose", "Propose"),
                            ("close", "Close"),
                            ("correct", "Correct"),
                        ]
                    ),
                ),
                (
                    "outcome",
                    models.TextField(
                        blank=True, choices=[("keep", "Keep"), ("modify", "Modify"), ("reject", "Reject")]
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("number", models.PositiveIntegerField(null=True)),
                ("figures", models.TextField(blank=True)),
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
                    "experiment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="entries", to="findings.experiment"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="experiment_entries",
                        to="findings.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Gap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField(blank=True)),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("failed", "Failed"),
                            ("over_budget", "Over budget"),
                            ("unresolved_hint", "Unresolved hint"),
                            ("unexamined", "Unexamined"),
                            ("not_selected", "Not selected"),
                            ("excluded", "Excluded"),
                        ]
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="gaps", to="findings.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Overrule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("matches", models.BooleanField()),
                ("reason", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "finding",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.finding",
                    ),
                ),
                (
                    "key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="overrules", to="findings.answerkey"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="source",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="findings.pinnedsource"
            ),
        ),
        migrations.CreateModel(
            name="ScorecardSnapshot",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="findings.project",
                    ),
                ),
                ("figures", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Terms",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="terms",
                        serialize=False,
                        to="findings.project",
                    ),
                ),
                ("critical", models.PositiveIntegerField(default=7, null=True)),
                ("high", models.PositiveIntegerField(default=30, null=True)),
                ("medium", models.PositiveIntegerField(default=90, null=True)),
                ("low", models.PositiveIntegerField(default=180, null=True)),
                ("info", models.PositiveIntegerField(default=None, null=True)),
                ("remind_days", models.PositiveIntegerField(default=3)),
                (
                    "tracker",
                    models.TextField(
                        blank=True, choices=[("github", "Github"), ("gitlab", "Gitlab"), ("jira", "Jira")]
                    ),
                ),
                ("tracker_url", models.TextField(blank=True)),
                ("jira_project", models.PositiveIntegerField(null=True)),
                ("jira_issue_type", models.PositiveIntegerField(null=True)),
                ("kev_loaded_at", models.DateTimeField(null=True)),
                ("kev_version", models.TextField(blank=True)),
                ("kev_entries", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="project",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="findings.project"
            ),
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField(blank=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="policies",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="pinnedsource",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="sources", to="findings.project"
            ),
        ),
        migrations.CreateModel(
            name="PendingFacets",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("facets", models.JSONField()),
                (
                    "finding",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.finding",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("text", models.TextField()),
                ("path", models.TextField(blank=True)),
                (
                    "state",
                    models.TextField(
                        choices=[("waiting", "Waiting"), ("sent", "Sent"), ("failed", "Failed")], default="waiting"
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("sent_at", models.DateTimeField(null=True)),
                (
                    "to",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="notices", to="findings.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mute",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rule", models.TextField(blank=True)),
                ("tool", models.TextField(blank=True)),
                ("path", models.TextField(blank=True)),
                ("pattern", models.TextField()),
                ("reason", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("lifted_at", models.DateTimeField(null=True)),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "lifted_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="mutes", to="findings.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.TextField(
                        choices=[
                            ("viewer", "Viewer"),
                            ("tester", "Tester"),
                            ("reviewer", "Reviewer"),
                            ("approver", "Approver"),
                            ("owner", "Owner"),
                        ]
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField()),
                ("title", models.TextField()),
                ("arguments", models.JSONField(default=dict)),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("refused", "Refused"),
                            ("parked", "Parked"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("stopping", models.BooleanField(db_default=False)),
                ("step", models.TextField(blank=True)),
                ("done", models.BigIntegerField(default=0)),
                ("total", models.BigIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("result", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("sent_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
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
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="jobs", to="findings.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token_hash", models.TextField(unique=True)),
                ("expires_at", models.DateTimeField()),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "role",
                    models.TextField(
                        choices=[
                            ("viewer", "Viewer"),
                            ("tester", "Tester"),
                            ("reviewer", "Reviewer"),
                            ("approver", "Approver"),
                            ("owner", "Owner"),
                        ]
                    ),
                ),
                ("note", models.TextField(blank=True)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="invitations", to="findings.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="finding",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="findings",
                to="findings.project",
            ),
        ),
        migrations.CreateModel(
            name="FileChunk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.TextField(db_collation="C")),
                ("packed", models.BinaryField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Exploited",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("cve", models.TextField()),
                ("due_on", models.DateField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="exploited",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Excerpt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.TextField(db_collation="C")),
                ("text", models.TextField()),
                ("before", models.TextField(blank=True)),
                ("after", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CoveragePage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(db_collation="C")),
                ("as_of", models.BigIntegerField()),
                ("content", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(db_collation="C")),
                ("value", models.JSONField()),
                ("input_tokens", models.BigIntegerField()),
                ("output_tokens", models.BigIntegerField()),
                ("seconds", models.FloatField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProjectEvent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("summary", models.TextField()),
                ("reason", models.TextField(blank=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="events",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ratification",
            fields=[
                (
                    "proposal",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="ratification",
                        serialize=False,
                        to="findings.proposal",
                    ),
                ),
                ("ratified", models.BooleanField()),
                ("by_code", models.BooleanField(default=False)),
                ("model", models.TextField(blank=True)),
                ("prompt", models.TextField(blank=True)),
                (
                    "independence",
                    models.TextField(
                        choices=[
                            ("same_model", "Same model"),
                            ("same_family", "Same family"),
                            ("other_family", "Other family"),
                            ("unknown", "Unknown"),
                        ]
                    ),
                ),
                (
                    "reasons",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(
                            choices=[
                                ("severity_beyond_evidence", "Severity beyond the evidence"),
                                ("no_fix_version", "No fix version"),
                                ("deadline_against_kev", "Deadline against the KEV date"),
                                ("instructions_in_text", "Instructions in the scanner's text"),
                                ("other", "Other"),
                            ]
                        ),
                        default=list,
                        size=None,
                    ),
                ),
                ("rationale", models.TextField(blank=True)),
                ("tokens", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="proposal",
            name="finding",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="proposals",
                to="findings.finding",
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="proposals", to="findings.project"
            ),
        ),
        migrations.CreateModel(
            name="Publication",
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
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "finding",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="publications", to="findings.finding"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="publications",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("kind", models.TextField(choices=[("correction", "Correction"), ("retraction", "Retraction")])),
                ("text", models.TextField()),
                ("vector", models.TextField(blank=True)),
                (
                    "severity",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("info", "Info"),
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ],
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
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
                        related_name="corrections",
                        to="findings.publication",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Purge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("traces", models.JSONField()),
                ("excerpts", models.JSONField()),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="purges", to="findings.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("scan", "Scan"),
                            ("review", "Review"),
                            ("deep", "Deep"),
                            ("verify", "Verify"),
                            ("refute", "Refute"),
                            ("who_else", "Who else"),
                            ("reread", "Reread"),
                        ]
                    ),
                ),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("clean", "Clean"),
                            ("findings", "Findings"),
                            ("needs_context", "Needs context"),
                            ("held", "Held"),
                            ("unproven", "Unproven"),
                            ("verified", "Verified"),
                            ("failed", "Failed"),
                            ("over_budget", "Over budget"),
                        ]
                    ),
                ),
                ("record", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="questions",
                        to="findings.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.TextField(db_collation="C")),
                ("name", models.TextField(blank=True)),
                ("help", models.TextField(blank=True)),
                ("url", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="discovery",
            name="described",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="findings.rule",
            ),
        ),
        migrations.CreateModel(
            name="SavedFilter",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("query", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="findings.project"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="saved_filters",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sightings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "change",
                    models.TextField(
                        choices=[
                            ("new", "New"),
                            ("known", "Known"),
                            ("back", "Back"),
                            ("gone", "Gone"),
                            ("unreported", "Unreported"),
                        ]
                    ),
                ),
                ("findings", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                (
                    "anchorings",
                    django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sightings",
                        to="findings.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SignInLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token_hash", models.TextField(unique=True)),
                ("expires_at", models.DateTimeField()),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Tick",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("weighed", models.PositiveIntegerField()),
                ("left_alone", models.PositiveIntegerField()),
                ("steps", models.JSONField(default=dict)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ticks",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("token_hash", models.TextField(unique=True)),
                ("hint", models.TextField()),
                ("can_read", models.BooleanField()),
                ("can_import", models.BooleanField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="tokens", to="findings.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Unknown",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "type",
                    models.TextField(
                        choices=[
                            ("needs_context", "Needs context"),
                            ("needs_runtime_test", "Needs runtime test"),
                            ("outside_boundary", "Outside boundary"),
                        ]
                    ),
                ),
                ("assertion", models.TextField()),
                ("consumer", models.TextField()),
                ("path", models.TextField(blank=True)),
                ("component", models.TextField(blank=True)),
                (
                    "severity",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("info", "Info"),
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ],
                    ),
                ),
                (
                    "hints",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                (
                    "missing_preconditions",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("lapsed", models.BooleanField(db_default=False, default=False)),
                (
                    "state",
                    models.TextField(
                        choices=[("open", "Open"), ("answered", "Answered"), ("superseded", "Superseded")],
                        default="open",
                    ),
                ),
                ("answer", models.TextField(blank=True)),
                ("due", models.DateField(null=True)),
                ("system", models.TextField(blank=True, db_default="")),
                ("probes_digest", models.TextField(blank=True, db_default="")),
                ("disputed", models.BooleanField(db_default=False, default=False)),
                ("owner_ruled", models.BooleanField(db_default=False, default=False)),
                ("tested_at", models.DateTimeField(null=True)),
                (
                    "place",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Case(
                            models.When(severity="info", then=4),
                            models.When(severity="low", then=3),
                            models.When(severity="medium", then=2),
                            models.When(severity="high", then=1),
                            models.When(severity="critical", then=0),
                            default=5,
                        ),
                        output_field=models.SmallIntegerField(),
                    ),
                ),
                (
                    "assignee",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "finding",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="unknowns",
                        to="findings.finding",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="unknowns",
                        to="findings.project",
                    ),
                ),
                (
                    "raised_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="unknowns",
                        to="findings.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RuntimeResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("probes_digest", models.TextField(blank=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("reproduced", "Reproduced"),
                            ("control_held", "Control held"),
                            ("inconclusive", "Inconclusive"),
                            ("argued", "Argued"),
                        ]
                    ),
                ),
                ("why", models.TextField()),
                ("probe_results", models.JSONField(default=list)),
                (
                    "evidence_class",
                    models.TextField(
                        choices=[
                            ("author", "The claim's own author"),
                            ("independent", "An independent person or implementation"),
                            ("sensor", "An independent sensor"),
                        ]
                    ),
                ),
                ("environment", models.TextField()),
                ("not_checked", models.TextField()),
                ("notes", models.TextField(blank=True)),
                ("artifacts", models.JSONField(default=list)),
                (
                    "cautions",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "unknown",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="results", to="findings.unknown"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProbeSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.TextField()),
                ("content", models.JSONField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "unknown",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="probe_sets",
                        to="findings.unknown",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="UnknownEvent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "step",
                    models.TextField(
                        choices=[
                            ("raise", "Raise"),
                            ("await", "Await"),
                            ("assign", "Assign"),
                            ("retype", "Retype"),
                            ("answer", "Answer"),
                            ("reopen", "Reopen"),
                            ("undo", "Undo"),
                            ("file", "File"),
                            ("freeze", "Freeze"),
                            ("result", "Result"),
                            ("dispute", "Dispute"),
                            ("resolve", "Resolve"),
                            ("withdraw", "Withdraw"),
                        ]
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("summary", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("assertion", models.TextField()),
                ("data", models.JSONField(default=dict)),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "unknown",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="events", to="findings.unknown"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verification",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.TextField()),
                ("verifier", models.TextField()),
                ("model", models.TextField(blank=True)),
                ("prompt", models.TextField(blank=True)),
                (
                    "independence",
                    models.TextField(
                        choices=[
                            ("same_model", "Same model"),
                            ("same_family", "Same family"),
                            ("other_family", "Other family"),
                            ("unknown", "Unknown"),
                        ]
                    ),
                ),
                (
                    "verdict",
                    models.TextField(
                        choices=[
                            ("supported", "Supported"),
                            ("downgraded", "Downgraded"),
                            ("unsupported", "Unsupported"),
                            ("needs_runtime_test", "Needs runtime test"),
                        ]
                    ),
                ),
                (
                    "severity",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("info", "Info"),
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ],
                    ),
                ),
                (
                    "attempted_severity",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("info", "Info"),
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ],
                    ),
                ),
                ("confidence", models.FloatField(null=True)),
                ("rationale", models.TextField(blank=True)),
                ("missing_preconditions", models.JSONField(default=list)),
                (
                    "gate",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("scope", "Scope"),
                            ("trust", "Trust"),
                            ("reachability", "Reachability"),
                            ("impact", "Impact"),
                            ("proof", "Proof"),
                            ("duplicate", "Duplicate"),
                        ],
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "discovery",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verifications",
                        to="findings.discovery",
                    ),
                ),
                (
                    "finding",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="verifications", to="findings.finding"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="verifications", to="findings.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Clock",
            fields=[
                (
                    "finding",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="clock",
                        serialize=False,
                        to="findings.finding",
                    ),
                ),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("running", "Running"),
                            ("accepted", "Accepted"),
                            ("fixed", "Fixed"),
                            ("gone", "Gone"),
                            ("set_aside", "Set aside"),
                        ],
                        default="set_aside",
                    ),
                ),
                ("cycle", models.PositiveIntegerField(default=0)),
                ("version", models.PositiveIntegerField(default=1)),
                ("ticket", models.TextField(blank=True)),
                ("fix", models.TextField(blank=True)),
                ("fix_version", models.TextField(blank=True)),
                ("promoted_at", models.DateTimeField(null=True)),
                ("opened_on", models.DateField(null=True)),
                ("started_on", models.DateField(null=True)),
                ("paused_days", models.PositiveIntegerField(default=0)),
                ("chosen_due_on", models.DateField(null=True)),
                ("due_on", models.DateField(null=True)),
                (
                    "basis",
                    models.TextField(blank=True, choices=[("table", "Table"), ("kev", "Kev"), ("person", "Person")]),
                ),
                (
                    "chased",
                    models.TextField(blank=True, choices=[("reminded", "Reminded"), ("escalated", "Escalated")]),
                ),
                ("accepted_on", models.DateField(null=True)),
                ("accepted_until", models.DateField(null=True)),
                ("accepted_because", models.TextField(blank=True)),
                ("stopped_at", models.DateTimeField(null=True)),
                ("fixed_unseen", models.BooleanField(default=False)),
                ("presence_event", models.BigIntegerField(default=0)),
                (
                    "accepted_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "fixed_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="clocks",
                        to="findings.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Track",
            fields=[
                (
                    "finding",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="track",
                        serialize=False,
                        to="findings.finding",
                    ),
                ),
                ("presence_reason", models.TextField(blank=True, db_default="")),
                ("reanchored", models.JSONField(null=True)),
                (
                    "anchoring",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.anchoring",
                    ),
                ),
                (
                    "last_seen",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.run",
                    ),
                ),
                (
                    "verification",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="findings.verification",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="anchoring",
            constraint=models.CheckConstraint(
                condition=models.Q(("grade__in", ["anchored", "repaired", "located", "unchecked", "refused", "none"])),
                name="anchoring_grade_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="anchoring",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="271a119bfa886cf952b22ed87c4d42fb518dfacc",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_d29ec",
                    table="findings_anchoring",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "action__in",
                        [
                            "promote",
                            "reject",
                            "downgrade",
                            "score",
                            "ask",
                            "answer",
                            "dispute",
                            "resolve",
                            "withdraw",
                            "edit_advisory",
                            "publish",
                            "correct",
                            "retract",
                            "reopen",
                            "undo",
                            "strike",
                            "add_exhibit",
                            "merge",
                            "split",
                            "assign",
                            "comment",
                            "evidence_changed",
                            "nearby_changed",
                            "gone",
                            "back",
                            "verified",
                            "unknown",
                            "test",
                            "disclosure",
                            "remediation",
                            "purge",
                        ],
                    )
                ),
                name="event_action_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                condition=models.Q(("version__isnull", False)),
                fields=("finding", "version"),
                name="one_event_per_version",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="event",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="5f42bfc446a9f7af6081b1244243d42e3b70e4d4",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_47c88",
                    table="findings_event",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="experimententry",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind__in", ["baseline", "attach", "propose", "close", "correct"])),
                name="experimententry_kind_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="experimententry",
            constraint=models.CheckConstraint(
                condition=models.Q(("outcome__in", ["keep", "modify", "reject", ""])),
                name="experimententry_outcome_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="experimententry",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "close")), fields=("experiment",), name="one_closing_each"
            ),
        ),
        migrations.AddConstraint(
            model_name="experimententry",
            constraint=models.UniqueConstraint(fields=("experiment", "kind", "run"), name="one_entry_per_run"),
        ),
        migrations.AddConstraint(
            model_name="experimententry",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("kind__in", ["close", "correct"]), _negated=True), ("by__isnull", False), _connector="OR"
                ),
                name="only_a_person_closes",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="experimententry",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="c307c3e8fc819684d890f9fca51726ed198acb2e",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_213b5",
                    table="findings_experimententry",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="gap",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("kind__in", ["failed", "over_budget", "unresolved_hint", "unexamined", "not_selected", "excluded"])
                ),
                name="gap_kind_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="gap",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="647f5d50d6059a1695527e8f71b817dd34ee2fb1",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_a1b85",
                    table="findings_gap",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="overrule",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="e5deb604f28a519a3877323f5f40673656466ff1",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_c80f9",
                    table="findings_overrule",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="terms",
            constraint=models.CheckConstraint(
                condition=models.Q(("tracker__in", ["github", "gitlab", "jira", ""])), name="terms_tracker_is_known"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "-id"], name="run_list"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "tool", "scope", "branch", "-id"], name="run_series"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("origin__in", ["import", "review", "analyst"])), name="run_origin_is_known"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["completed", "partial", "failed"])), name="run_status_is_known"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="run",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="4dd317e48c6af62aa7bdb7c6ee56e13220425aac",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_c012d",
                    table="findings_run",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="policy",
            constraint=models.UniqueConstraint(fields=("project", "version"), name="one_policy_per_version"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="policy",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="c251089850e52764801a2b653a0eb88ab86b2fb0",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_e9ea6",
                    table="findings_policy",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="pinnedsource",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind__in", ["folder", "git", "archive"])), name="pinnedsource_kind_is_known"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="pinnedsource",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="9736fcd166b013200a1482acbdf0ab1ed5cc9808",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_c4a5b",
                    table="findings_pinnedsource",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(condition=models.Q(("state", "waiting")), fields=["due_at"], name="waiting_notices"),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(
                condition=models.Q(("state", "sent"), ("to__isnull", False)), fields=["sent_at"], name="sent_mail"
            ),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.UniqueConstraint(
                condition=models.Q(("to__isnull", False)), fields=("key", "to"), name="one_mail_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.UniqueConstraint(
                condition=models.Q(("to__isnull", True)), fields=("key",), name="one_call_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["waiting", "sent", "failed"])), name="notice_state_is_known"
            ),
        ),
        migrations.AddConstraint(
            model_name="mute",
            constraint=models.CheckConstraint(
                condition=models.Q(("path", ""), ("rule", ""), _negated=True), name="mute_names_a_rule_or_path"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_role_each"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["viewer", "tester", "reviewer", "approver", "owner"])),
                name="membership_role_is_known",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("state__in", ["queued", "running"])), fields=["sent_at"], name="unfinished_jobs"
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["queued", "running", "done", "refused", "parked", "cancelled"])),
                name="job_state_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="invitation",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["viewer", "tester", "reviewer", "approver", "owner"])),
                name="invitation_role_is_known",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(fields=["project", "state", "place", "id"], name="queue_by_state"),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("hidden", False)), fields=["project", "state", "place", "id"], name="queue_shown"
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("hidden", False)),
                fields=["project", "tool", "state", "place", "id"],
                name="queue_by_tool",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("hidden", False)),
                fields=["project", "rule", "state", "place", "id"],
                name="queue_by_rule",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("hidden", False)),
                fields=["project", "evidence", "state", "place", "id"],
                name="queue_by_evidence",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(fields=["project", "path"], name="queue_by_path"),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("hidden", False), models.Q(("verdict", ""), _negated=True)),
                fields=["project", "verdict", "state", "place", "id"],
                name="queue_by_verdict",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("hidden", False), models.Q(("component", ""), _negated=True)),
                fields=["project", "component", "state", "place", "id"],
                name="queue_by_component",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("hidden", False), models.Q(("cve", ""), _negated=True)),
                fields=["project", "cve", "state", "place", "id"],
                include=("version",),
                name="queue_by_cve",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("hidden", False), ("assignee__isnull", False)),
                fields=["project", "assignee", "state", "place", "id"],
                name="queue_by_assignee",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("presence", "present"), _negated=True),
                fields=["project", "presence", "state", "place", "id"],
                name="queue_by_presence",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("branch", ""), _negated=True),
                fields=["project", "branch", "state", "place", "id"],
                name="queue_by_branch",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("hidden", False), models.Q(("flag", ""), _negated=True)),
                fields=["project", "flag", "state", "place", "id"],
                name="queue_by_flag",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("assignee__isnull", False)), fields=["assignee", "place", "id"], name="assigned"
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("merged_into__isnull", False)), fields=["merged_into"], name="merged_findings"
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=django.contrib.postgres.indexes.GinIndex(
                django.contrib.postgres.indexes.OpClass(
                    django.db.models.functions.text.Upper("search"), name="gin_trgm_ops"
                ),
                name="queue_search",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("state__in", ["open", "waiting", "promoted", "rejected", "disputed", "published", "retracted"])
                ),
                name="finding_state_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(("decided_severity__in", ["info", "low", "medium", "high", "critical", ""])),
                name="finding_decided_severity_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(("claimed_severity__in", ["info", "low", "medium", "high", "critical"])),
                name="finding_claimed_severity_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("failed_gate__in", ["scope", "trust", "reachability", "impact", "proof", "duplicate", ""])
                ),
                name="finding_failed_gate_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(("flag__in", ["nearby_changed", "evidence_changed", "test_result", ""])),
                name="finding_flag_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("evidence__in", ["anchored", "repaired", "located", "unchecked", "refused", "none"])
                ),
                name="finding_evidence_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("verdict__in", ["supported", "downgraded", "unsupported", "needs_runtime_test", ""])
                ),
                name="finding_verdict_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.CheckConstraint(
                condition=models.Q(("presence__in", ["present", "gone", "unreported"])),
                name="finding_presence_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="filechunk",
            constraint=models.UniqueConstraint(fields=("project", "digest"), name="one_chunk_each"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="filechunk",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="47e766cbeb5f7c02289779ea4b069955f9a907d3",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_9d107",
                    table="findings_filechunk",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="exploited",
            constraint=models.UniqueConstraint(fields=("project", "cve"), name="one_due_date_per_cve"),
        ),
        migrations.AddConstraint(
            model_name="experiment",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_experiment_each"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="experiment",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="7ded92c02537b45f59b152433ece11f3a36ec1b3",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_d9b3f",
                    table="findings_experiment",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="excerpt",
            constraint=models.UniqueConstraint(fields=("project", "digest"), name="one_excerpt_each"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="excerpt",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="a7447a7bcb945c39c4d6124d692271f4c5ee4091",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_e1dab",
                    table="findings_excerpt",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="coveragepage",
            constraint=models.UniqueConstraint(fields=("project", "as_of", "key"), name="one_coverage_page_each"),
        ),
        migrations.AddConstraint(
            model_name="answerkey",
            constraint=models.UniqueConstraint(fields=("project", "digest"), name="one_key_each"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="answerkey",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="cd8b7e509ab05f14f76b58fde01139b6eda77df6",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_e6bc6",
                    table="findings_answerkey",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["project", "key", "-id"], name="latest_answer"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="answer",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="5a76365ca969753062b17d845905c4652b76109a",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_0d148",
                    table="findings_answer",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="projectevent",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="52bec3af89e01776c12e64d5e23a7452d926df81",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_1b8fc",
                    table="findings_projectevent",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="ratification",
            constraint=models.CheckConstraint(
                condition=models.Q(("independence__in", ["same_model", "same_family", "other_family", "unknown"])),
                name="ratification_independence_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="ratification",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "reasons__contained_by",
                        [
                            "severity_beyond_evidence",
                            "no_fix_version",
                            "deadline_against_kev",
                            "instructions_in_text",
                            "other",
                        ],
                    )
                ),
                name="reasons_are_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="ratification",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("by_code", False), ("ratified", True), ("reasons", [])),
                    models.Q(("ratified", False), models.Q(("reasons", []), _negated=True)),
                    _connector="OR",
                ),
                name="a_rejection_has_reasons",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ratification",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="3a4973197ceea5bcb0f4b048f355d5031e2c5f1f",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_3f459",
                    table="findings_ratification",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="proposal",
            constraint=models.CheckConstraint(
                condition=models.Q(("severity__in", ["info", "low", "medium", "high", "critical"])),
                name="proposal_severity_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="proposal",
            constraint=models.CheckConstraint(condition=models.Q(("round__in", [1, 2])), name="at_most_two_rounds"),
        ),
        migrations.AddConstraint(
            model_name="proposal",
            constraint=models.UniqueConstraint(fields=("finding", "basis", "round"), name="one_proposal_per_round"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="proposal",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="60a7f16ab74cc332e15f6ee98ab28e6ab2cdd34a",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_83560",
                    table="findings_proposal",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="publication",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="numbered_per_project"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="publication",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="634e7ff845af397e1d4e4e769bfef40078ea5894",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_7eb12",
                    table="findings_publication",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.UniqueConstraint(fields=("publication", "number"), name="numbered_per_publication"),
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind__in", ["correction", "retraction"])), name="correction_kind_is_known"
            ),
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.CheckConstraint(
                condition=models.Q(("severity__in", ["info", "low", "medium", "high", "critical", ""])),
                name="correction_severity_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="correction",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="c53b90f3db2fe10fbf3d593b9a6e5e8d8a9d745d",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_8ae43",
                    table="findings_correction",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="purge",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="dc9f5ced8959de4ed1f57a6e43af0c2e522dfdae",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_99371",
                    table="findings_purge",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(fields=["run", "kind", "id"], name="questions_of_run"),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind__in", ["scan", "review", "deep", "verify", "refute", "who_else", "reread"])),
                name="question_kind_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "outcome__in",
                        ["clean", "findings", "needs_context", "held", "unproven", "verified", "failed", "over_budget"],
                    )
                ),
                name="question_outcome_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="question",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="9d828fcf7ec26616e197ccb7a28d143cbb46229e",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_7b80c",
                    table="findings_question",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="rule",
            constraint=models.UniqueConstraint(fields=("project", "digest"), name="one_rule_each"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="rule",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="3c27e781bd7a69d48c805bb4757c488f37a3cd02",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_6ded3",
                    table="findings_rule",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="discovery",
            constraint=models.CheckConstraint(
                condition=models.Q(("severity__in", ["info", "low", "medium", "high", "critical"])),
                name="discovery_severity_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="discovery",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="bb60c46cac50dbf44da8c772f5fc0c878966d43e",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_ffffe",
                    table="findings_discovery",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="savedfilter",
            constraint=models.UniqueConstraint(
                fields=("user", "project", "name"), name="one_filter_each", nulls_distinct=False
            ),
        ),
        migrations.AddConstraint(
            model_name="sightings",
            constraint=models.UniqueConstraint(fields=("run", "change"), name="one_list_each"),
        ),
        migrations.AddConstraint(
            model_name="sightings",
            constraint=models.CheckConstraint(
                condition=models.Q(("change__in", ["new", "known", "back", "gone", "unreported"])),
                name="sightings_change_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="sightings",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="4732c86c9bac8660c160ef4cc4ffd0428ff9704d",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_b3a7d",
                    table="findings_sightings",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="tick",
            index=models.Index(fields=["project", "at"], name="ticks_by_time"),
        ),
        migrations.AddConstraint(
            model_name="token",
            constraint=models.CheckConstraint(
                condition=models.Q(("can_read", True), ("can_import", True), _connector="OR"), name="token_has_a_right"
            ),
        ),
        migrations.AddConstraint(
            model_name="token",
            constraint=models.UniqueConstraint(
                condition=models.Q(("revoked_at", None)), fields=("project", "name"), name="one_live_token_each"
            ),
        ),
        migrations.AddIndex(
            model_name="unknown",
            index=models.Index(fields=["project", "state", "place", "id"], name="unknowns_by_state"),
        ),
        migrations.AddIndex(
            model_name="unknown",
            index=models.Index(fields=["project", "type", "state", "place", "id"], name="unknowns_by_type"),
        ),
        migrations.AddIndex(
            model_name="unknown",
            index=models.Index(condition=models.Q(("disputed", True)), fields=["project"], name="disputed_tests"),
        ),
        migrations.AddConstraint(
            model_name="unknown",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_unknown_each"),
        ),
        migrations.AddConstraint(
            model_name="unknown",
            constraint=models.CheckConstraint(
                condition=models.Q(("type__in", ["needs_context", "needs_runtime_test", "outside_boundary"])),
                name="unknown_type_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="unknown",
            constraint=models.CheckConstraint(
                condition=models.Q(("severity__in", ["info", "low", "medium", "high", "critical", ""])),
                name="unknown_severity_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="unknown",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["open", "answered", "superseded"])), name="unknown_state_is_known"
            ),
        ),
        migrations.AddConstraint(
            model_name="runtimeresult",
            constraint=models.CheckConstraint(
                condition=models.Q(("outcome__in", ["reproduced", "control_held", "inconclusive", "argued"])),
                name="runtimeresult_outcome_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="runtimeresult",
            constraint=models.CheckConstraint(
                condition=models.Q(("evidence_class__in", ["author", "independent", "sensor"])),
                name="runtimeresult_evidence_class_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="runtimeresult",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="7a650de7bd5521e9af35e54c3d7a155dff11032d",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_885d8",
                    table="findings_runtimeresult",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="probeset",
            constraint=models.UniqueConstraint(fields=("unknown", "digest"), name="probes_frozen_once"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="probeset",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="301439c3d05f0da7e24dd1b28dc0ac20e966a17a",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_5c497",
                    table="findings_probeset",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="unknownevent",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "step__in",
                        [
                            "raise",
                            "await",
                            "assign",
                            "retype",
                            "answer",
                            "reopen",
                            "undo",
                            "file",
                            "freeze",
                            "result",
                            "dispute",
                            "resolve",
                            "withdraw",
                        ],
                    )
                ),
                name="unknownevent_step_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="unknownevent",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="5693f715058abdb1ff57f517626deb487159029c",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_69314",
                    table="findings_unknownevent",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="verification",
            constraint=models.CheckConstraint(
                condition=models.Q(("independence__in", ["same_model", "same_family", "other_family", "unknown"])),
                name="verification_independence_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="verification",
            constraint=models.CheckConstraint(
                condition=models.Q(("verdict__in", ["supported", "downgraded", "unsupported", "needs_runtime_test"])),
                name="verification_verdict_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="verification",
            constraint=models.CheckConstraint(
                condition=models.Q(("severity__in", ["info", "low", "medium", "high", "critical", ""])),
                name="verification_severity_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="verification",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("gate__in", ["scope", "trust", "reachability", "impact", "proof", "duplicate", ""])
                ),
                name="verification_gate_is_known",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="verification",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="df1581c8b95b4cc9b2a5684392ffba93466d30bb",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_03023",
                    table="findings_verification",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="clock",
            index=models.Index(fields=["project", "status", "due_on", "finding"], name="clocks_by_deadline"),
        ),
        migrations.AddIndex(
            model_name="clock",
            index=models.Index(
                condition=models.Q(("status", "running")), fields=["owner", "due_on"], name="clocks_by_owner"
            ),
        ),
        migrations.AddConstraint(
            model_name="clock",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["running", "accepted", "fixed", "gone", "set_aside"])),
                name="clock_status_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="clock",
            constraint=models.CheckConstraint(
                condition=models.Q(("basis__in", ["table", "kev", "person", ""])), name="clock_basis_is_known"
            ),
        ),
        migrations.AddConstraint(
            model_name="clock",
            constraint=models.CheckConstraint(
                condition=models.Q(("chased__in", ["reminded", "escalated", ""])), name="clock_chased_is_known"
            ),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(
                django.contrib.postgres.indexes.OpClass("presence_reason", name="text_pattern_ops"),
                condition=models.Q(("presence_reason", ""), _negated=True),
                name="absences",
            ),
        ),
    ]
