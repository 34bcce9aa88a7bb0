"""A merge gives the kept finding the other's clock, so that no deadline moves later and no plan is lost."""

from datetime import date, timedelta

from findings.dates import utc_today
from findings.models import Finding
from findings.models.remediation import Clock, DeadlineBasis
from findings.remediation import clock_rules
from findings.remediation.finding_facts import facts_of, terms_of
from findings.remediation.sync_clocks import lock_clocks, take_back_fix
from verifier.vocabulary import Severity

_PLAN = ("owner_id", "ticket", "fix", "fix_version")
_ITS_OWN = ("finding_id", "status", "cycle", "version")


def take_over_clock(kept: Finding, merged: Finding, severity: Severity) -> None:
    """`severity` is the kept finding's after the merge. The merge's events then bring the clock up to date."""
    Clock.objects.get_or_create(finding=kept, project=kept.project)
    clocks = {each.pk: each for each in lock_clocks(Clock.objects.filter(pk__in=[kept.pk, merged.pk]))}
    clock, other = clocks[kept.pk], clocks[merged.pk]
    was_stopped = bool(clock.stopped_at)
    if clock.started_on:
        _combine(clock, other, utc_today())
    else:
        vars(clock).update({f.attname: vars(other)[f.attname] for f in Clock._meta.fields if f.attname not in _ITS_OWN})
    kev_due = facts_of(kept.project, [clock])[clock.pk].kev_due
    latest, _ = clock_rules.latest_deadline(clock, severity, terms_of(kept.project), kev_due)
    if (
        other.due_on
        and not other.stopped_at
        and other.due_on < min(latest or date.max, clock.chosen_due_on or date.max)
    ):
        clock.chosen_due_on = other.due_on
    clock.version += 1
    clock.save()
    if was_stopped and not clock.stopped_at:
        take_back_fix(clock.finding, None)


def _combine(clock: Clock, other: Clock, today: date) -> None:
    """It changes `other` too, to what it would be if it ran again today. That one is not saved."""
    assert clock.opened_on and clock.started_on and other.opened_on and other.started_on
    for name in _PLAN:
        setattr(clock, name, getattr(clock, name) or getattr(other, name))
    clock.opened_on = min(clock.opened_on, other.opened_on)
    if other.stopped_at:
        return
    if clock.stopped_at:
        clock_rules.resume(clock, today)
    paused_before = other.paused_days
    clock_rules.end_rejection(other, today)
    clock_rules.end_pause(other, today)
    if other.due_on and other.basis != DeadlineBasis.KEV:
        other.due_on += timedelta(other.paused_days - paused_before)
    if other.started_on + timedelta(other.paused_days) < clock.started_on + timedelta(clock.paused_days):
        clock_rules.end_rejection(clock, today)
        clock.started_on, clock.paused_days = other.started_on, other.paused_days
