from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Case, Func, Q, Value, When
from django.db.models.functions import Coalesce, Left
from django.utils import timezone

from findings.db.bulk import digest_of
from findings.models.constraints import append_only, one_of
from findings.models.findings import Finding
from findings.models.projects import Project
from findings.models.runs import Run
from findings.vocabulary import UnknownAction, UnknownState
from verifier import limits
from verifier.vocabulary import Severity, UnknownType

_PLACE = Case(
    *(When(severity=each.value, then=Severity.CRITICAL.rank - each.rank) for each in Severity), default=len(Severity)
)
_IDENTIFIER = "([A-Za-z_][A-Za-z0-9_]*)"
# The first name that is written as name(), or else as `name` or `name(arguments)`.
_NAMED = (
    Func("assertion", Value(pattern), function="substring", output_field=models.TextField())
    for pattern in (f"{_IDENTIFIER}[(][)]", f"`{_IDENTIFIER}[`(]")
)
_FUNCTION = Left(Coalesce(*_NAMED, Value(""), output_field=models.TextField()), limits.NAME_CHARACTERS)


class Unknown(models.Model):
    """What could not be settled. It keeps its identity across runs. One that needs a runtime test is that test."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="unknowns", db_index=False)
    key = models.TextField()  # Of the tool, the scope, the type, and the file or finding.
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="unknowns")  # The latest that raised it.
    finding = models.ForeignKey(Finding, models.PROTECT, null=True, related_name="unknowns")
    raised_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)
    type = models.TextField(choices=UnknownType.choices())
    assertion = models.TextField()
    consumer = models.TextField()
    path = models.TextField(blank=True)
    component = models.TextField(blank=True)
    severity = models.TextField(choices=Severity.choices(), blank=True)
    hints = ArrayField(models.TextField(), default=list)
    missing_preconditions = ArrayField(models.TextField(), default=list)
    fix_version = models.TextField(blank=True, db_default="")  # Set on a retest: the version that should fix the flaw.
    lapsed = models.BooleanField(db_default=False, default=False)  # No longer raised, but people's work keeps it open.

    # Each change of these is also an `UnknownEvent`. Only `close_unknowns` sets a state other than open.
    state = models.TextField(choices=UnknownState.choices(), default=UnknownState.OPEN.value)
    answer = models.TextField(blank=True)
    outdated = models.BooleanField(db_default=False, default=False)  # Open again: a file of its answer has changed.
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    due = models.DateField(null=True)
    system = models.TextField(blank=True, db_default="")  # The other system. Its owner is the consumer.
    probes_digest = models.TextField(blank=True, db_default="")  # Of the frozen probes that are in force.
    disputed = models.BooleanField(db_default=False, default=False)  # One of those probes is.
    owner_ruled = models.BooleanField(db_default=False, default=False)  # On a dispute to which they were party.
    tested_at = models.DateTimeField(null=True)  # Of the latest result.

    place = models.GeneratedField(expression=_PLACE, output_field=models.SmallIntegerField(), db_persist=True)
    function = models.GeneratedField(expression=_FUNCTION, output_field=models.TextField(), db_persist=True)

    class Meta:
        indexes = [
            # The list's tabs and the board's columns, most severe first.
            models.Index(fields=["project", "state", "place", "id"], name="unknowns_by_state"),
            models.Index(fields=["project", "type", "state", "place", "id"], name="unknowns_by_type"),
            # Those that name one function.
            models.Index(fields=["project", "function"], condition=~Q(function=""), name="unknowns_by_function"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["project", "key"], name="one_unknown_each"),
            one_of("type", UnknownType),
            one_of("severity", Severity, blank=True),
            one_of("state", UnknownState),
        ]

    @property
    def is_test(self) -> bool:
        return self.type == UnknownType.NEEDS_RUNTIME_TEST

    @property
    def is_open(self) -> bool:
        return self.state == UnknownState.OPEN

    @property
    def question_digest(self) -> str:
        """Changes when it is retyped or reworded, so that an answer goes only to the question that was read."""
        return digest_of((self.type, self.assertion, self.missing_preconditions, self.system))

    @property
    def digest(self) -> str:
        """What a form says that it showed: the question's digest, and then one of what people have set."""
        set_by_people = (self.state, self.answer, self.consumer, self.assignee_id, self.due)
        return f"{self.question_digest}-{digest_of(set_by_people)}"

    @property
    def name(self) -> str:
        return f"{'test' if self.is_test else 'unknown'} {self.pk}"

    @property
    def route(self) -> str:
        """Of its page, below its project's."""
        return f"{'tests' if self.is_test else 'unknowns'}/{self.pk}/"

    @property
    def overdue(self) -> bool:
        return self.is_open and self.due is not None and self.due < timezone.localdate()


class UnknownEvent(models.Model):
    """What a person or a run did to an unknown."""

    unknown = models.ForeignKey(Unknown, models.PROTECT, related_name="events")
    step = models.TextField(choices=UnknownAction.choices())
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    summary = models.TextField()  # In words that follow the name.
    reason = models.TextField(blank=True)
    assertion = models.TextField()  # As the person saw it: a later run may reword it.
    data = models.JSONField(default=dict)

    class Meta:
        constraints = [one_of("step", UnknownAction)]
        triggers = append_only()
