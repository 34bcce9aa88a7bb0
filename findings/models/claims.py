from django.contrib.postgres.indexes import GinIndex, OpClass
from django.db import models
from django.db.models.expressions import RawSQL
from django.db.models.functions import Upper
from django.utils import timezone
from msgspec import convert

from findings.models.constraints import append_only, one_of
from findings.models.projects import Project
from findings.models.runs import Run
from verifier.report import Details
from verifier.vocabulary import FailedGate, Grade, Independence, Severity, Verdict

# Of an anchoring: the excerpt of its first sink that was found in the source, or else of its first exhibit if that was.
ROW_DIGEST_SQL = """coalesce(
    jsonb_path_query_first(exhibits, '$[*] ? (@.role == "sink" && exists(@.lines)).digest'),
    jsonb_path_query_first(exhibits, '$[0] ? (exists(@.lines)).digest')
) #>> '{}'"""
# Of an excerpt: the start of its code, on one line.
ROW_LINE_SQL = r"left(btrim(regexp_replace(left(text, 600), '\s+', ' ', 'g')), 160)"


class Rule(models.Model):
    """A tool's own description of a rule, stored once for each wording."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    digest = models.TextField(db_collation="C")
    name = models.TextField(blank=True)
    help = models.TextField(blank=True)
    url = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_rule_each")]
        triggers = append_only()


class Excerpt(models.Model):
    """Redacted lines, stored once. Everything else refers to them by digest, so a purge breaks no digest."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    digest = models.TextField(db_collation="C")
    text = models.TextField()
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)

    class Meta:
        # The queue's search for code.
        indexes = [GinIndex(OpClass(Upper(RawSQL(ROW_LINE_SQL, ())), name="gin_trgm_ops"), name="search_code")]
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_excerpt_each")]
        triggers = append_only()


class Discovery(models.Model):
    """A claim's words. Later runs that say the same refer to this row."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="discoveries")  # The first that said it.
    digest = models.TextField()
    ref = models.TextField()  # Its id in that run's report.
    rule = models.TextField(blank=True)
    described = models.ForeignKey(Rule, models.PROTECT, null=True, related_name="+", db_index=False)
    title = models.TextField()
    claim = models.TextField(blank=True)
    severity = models.TextField(choices=Severity.choices())
    confidence = models.FloatField(null=True)
    cwe = models.JSONField(default=list)
    cve = models.TextField(blank=True)
    root = models.TextField(blank=True)
    component = models.TextField(blank=True)
    component_type = models.TextField(blank=True)
    component_version = models.TextField(blank=True)
    preconditions = models.JSONField(default=list)
    cautions = models.JSONField(default=list)
    suppressed = models.BooleanField(default=False)
    details = models.JSONField(null=True)  # `verifier.report.Details`

    class Meta:
        constraints = [one_of("severity", Severity)]
        triggers = append_only()

    @property
    def typed_details(self) -> Details | None:
        return convert(self.details, Details) if self.details else None


class Anchoring(models.Model):
    """A discovery's exhibits as they stood in one source, and its link to a finding. Moved code appends another."""

    finding = models.ForeignKey("Finding", models.PROTECT, related_name="anchorings")
    discovery = models.ForeignKey(Discovery, models.PROTECT, related_name="anchorings", db_index=False)
    run = models.ForeignKey(Run, models.PROTECT, related_name="anchorings")  # The first that saw it so.
    digest = models.TextField()  # Of all of it.
    evidence = models.TextField()  # Of the exhibits' own text, wherever it stands.
    surroundings = models.TextField()  # Of the lines around them.
    grade = models.TextField(choices=Grade.choices())
    line = models.IntegerField(null=True)  # Of the principal exhibit, for lists.
    exhibits = models.JSONField()  # `findings.evidence.exhibits.StoredExhibit`
    identity = models.JSONField()  # `verifier.recognition.identity.Identity`

    class Meta:
        # The queue's search for code, from an excerpt to its findings.
        indexes = [models.Index(RawSQL(f'({ROW_DIGEST_SQL}) COLLATE "C"', ()), name="anchorings_by_excerpt")]
        constraints = [one_of("grade", Grade)]
        triggers = append_only()


class Verification(models.Model):
    finding = models.ForeignKey("Finding", models.PROTECT, related_name="verifications")
    discovery = models.ForeignKey(Discovery, models.PROTECT, related_name="verifications", db_index=False)
    run = models.ForeignKey(Run, models.PROTECT, related_name="verifications")  # The run whose claim it judged.
    digest = models.TextField()
    verifier = models.TextField()
    model = models.TextField(blank=True)
    prompt = models.TextField(blank=True)
    independence = models.TextField(choices=Independence.choices())
    verdict = models.TextField(choices=Verdict.choices())
    severity = models.TextField(choices=Severity.choices(), blank=True)
    attempted_severity = models.TextField(choices=Severity.choices(), blank=True)
    confidence = models.FloatField(null=True)
    rationale = models.TextField(blank=True)
    missing_preconditions = models.JSONField(default=list)
    gate = models.TextField(choices=FailedGate.choices(), blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            one_of("independence", Independence),
            one_of("verdict", Verdict),
            one_of("severity", Severity, blank=True),
            one_of("gate", FailedGate, blank=True),
        ]
        triggers = append_only()
