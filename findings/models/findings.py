from django.contrib.auth.models import User
from django.contrib.postgres.indexes import GinIndex, OpClass
from django.db import models
from django.db.models import Case, Q, When
from django.db.models.functions import Upper
from django.utils import timezone

from findings.models.claims import Anchoring, Verification
from findings.models.constraints import one_of
from findings.models.projects import Project
from findings.models.runs import Run
from findings.vocabulary import Flag, State
from verifier.vocabulary import FailedGate, Grade, Presence, Severity, Verdict

PLACES_PER_SEVERITY = 10


def first_place(severity: Severity) -> int:
    return (Severity.CRITICAL.rank - severity.rank) * PLACES_PER_SEVERITY


# The queue's order: by severity, and within one, first what a verifier supports and last what does not hold.
_PLACE = Case(
    *(
        When(
            Q(decided_severity=each.value) | Q(decided_severity="", claimed_severity=each.value), then=first_place(each)
        )
        for each in Severity
    )
) + Case(
    When(Q(verdict="unsupported") | Q(evidence="refused"), then=4),
    When(verdict="supported", then=0),
    When(evidence__in=["anchored", "repaired"], then=1),
    When(evidence="located", then=2),
    default=3,
)


class Finding(models.Model):
    """The lasting thing that people decide on. This row is a summary: all of it can be rebuilt from the ledger."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="findings", db_index=False)
    tool = models.TextField()
    scope = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    # What events set. Each event holds the fields that it changed, as they were before and after.
    version = models.PositiveIntegerField(db_default=1)
    state = models.TextField(choices=State.choices(), db_default=State.OPEN.value)
    decided_severity = models.TextField(choices=Severity.choices(), blank=True, db_default="")
    vector = models.TextField(blank=True, db_default="")
    failed_gate = models.TextField(choices=FailedGate.choices(), blank=True, db_default="")
    flag = models.TextField(choices=Flag.choices(), blank=True, db_default="")
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    struck = models.JSONField(null=True)  # Keys of exhibits.
    added = models.JSONField(null=True)  # Analysts' exhibits by key.
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="merged", db_index=False)

    # Facets: copies of what runs said, for the queue to filter and sort. See `findings.facets`.
    title = models.TextField()
    rule = models.TextField(blank=True)
    path = models.TextField(blank=True, db_collation="C")
    component = models.TextField(blank=True)
    cve = models.TextField(blank=True)
    claimed_severity = models.TextField(choices=Severity.choices())
    suppressed = models.BooleanField(default=False)
    search = models.TextField()
    evidence = models.TextField(choices=Grade.choices())
    verdict = models.TextField(choices=Verdict.choices(), blank=True)
    presence = models.TextField(choices=Presence.choices())
    branch = models.TextField(blank=True)  # Empty once the main branch has reported it.

    place = models.GeneratedField(expression=_PLACE, output_field=models.SmallIntegerField(), db_persist=True)

    class Meta:
        indexes = [
            # The queue's tabs and filters, each in the queue's own order, so that a page is one short index scan.
            models.Index(fields=["project", "state", "place", "id"], name="queue_by_state"),
            models.Index(fields=["project", "place", "id"], name="queue_all"),
            models.Index(fields=["project", "tool", "place", "id"], name="queue_by_tool"),
            models.Index(fields=["project", "rule", "place", "id"], name="queue_by_rule"),
            models.Index(fields=["project", "evidence", "place", "id"], name="queue_by_evidence"),
            models.Index(fields=["project", "path"], name="queue_by_path"),
            models.Index(
                fields=["project", "verdict", "place", "id"], name="queue_by_verdict", condition=~Q(verdict="")
            ),
            models.Index(
                fields=["project", "component", "place", "id"], name="queue_by_component", condition=~Q(component="")
            ),
            models.Index(fields=["project", "cve", "place", "id"], name="queue_by_cve", condition=~Q(cve="")),
            # Also the home page's "assigned to me".
            models.Index(
                fields=["assignee", "place", "id"], name="queue_by_assignee", condition=Q(assignee__isnull=False)
            ),
            models.Index(fields=["merged_into"], name="merged_findings", condition=Q(merged_into__isnull=False)),
            # Text search, which compares in upper case.
            GinIndex(OpClass(Upper("search"), name="gin_trgm_ops"), name="queue_search"),
        ]
        constraints = [
            one_of("state", State),
            one_of("decided_severity", Severity, blank=True),
            one_of("claimed_severity", Severity),
            one_of("failed_gate", FailedGate, blank=True),
            one_of("flag", Flag, blank=True),
            one_of("evidence", Grade),
            one_of("verdict", Verdict, blank=True),
            one_of("presence", Presence),
        ]

    @property
    def severity(self) -> Severity:
        return Severity(self.decided_severity or self.claimed_severity)


class Track(models.Model):
    """What runs last said of a finding. Imports write here, so they hold no lock that a decision needs."""

    finding = models.OneToOneField(Finding, models.PROTECT, primary_key=True, related_name="track")
    anchoring = models.ForeignKey(Anchoring, models.PROTECT, related_name="+", db_index=False)
    verification = models.ForeignKey(Verification, models.PROTECT, null=True, related_name="+", db_index=False)
    presence_reason = models.TextField(blank=True, db_default="")
    # The last run that reported it, once a later one has not.
    last_seen = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+", db_index=False)
    reanchored = models.JSONField(null=True)  # Analysts' exhibits by key, as they stand in the latest source.


class PendingFacets(models.Model):
    """Facets that an import changed. They are copied to the finding just after it commits, in short transactions."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_constraint=False)
    finding = models.ForeignKey(Finding, models.PROTECT, related_name="+", db_index=False, db_constraint=False)
    facets = models.JSONField()
