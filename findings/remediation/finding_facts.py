"""The facts about findings that their clocks depend on, read in a few queries for any number of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from findings.ledger.undone import without_undone
from findings.models import Event, Finding, Project, Sightings
from findings.models.advisories import disclosure_of, effective_cve
from findings.models.remediation import Clock, Terms
from findings.vocabulary import Action, FindingState, RunChange

_RELEVANT_ACTIONS = (
    Action.PROMOTE,
    Action.REJECT,
    Action.RETRACT,
    Action.RESOLVE,
    Action.UNDO,
    Action.GONE,
    Action.BACK,
)


class ClockFacts(NamedTuple):
    promotion: Event | None  # The one since which people have held the claim to be true.
    presence: Event | None  # The latest `gone` or `back`.
    kev_due: date | None
    reported_after_fix: bool


def terms_of(project: Project) -> Terms:
    return Terms.objects.filter(project=project).first() or Terms(project=project)


def cve_of(finding: Finding) -> str:
    return effective_cve(disclosure_of(finding).cve, finding.cve)


def facts_of(project: Project, clocks: Sequence[Clock]) -> dict[int, ClockFacts]:
    """By finding id. Presence comes from events, which commit with their import; the finding's own copy lags."""
    trails = defaultdict(list)
    events = Event.objects.filter(finding__in=[clock.pk for clock in clocks], action__in=_RELEVANT_ACTIONS)
    for event in events.defer("reason", "before").order_by("id"):
        trails[event.finding_id].append(event)
    cves = {cve_of(clock.finding) for clock in clocks} - {""}
    kev = dict(project.exploited.filter(cve__in=cves).values_list("cve", "due_on"))
    reported = _reported_after_fix(project, clocks)
    return {
        clock.pk: ClockFacts(
            None if clock.finding.merged_into_id else effective_promotion(trails[clock.pk]),
            next((each for each in reversed(trails[clock.pk]) if each.action in (Action.GONE, Action.BACK)), None),
            kev.get(cve_of(clock.finding)),
            clock.pk in reported,
        )
        for clock in clocks
    }


def effective_promotion(events: Sequence[Event]) -> Event | None:
    """The promotion that started the clock. Only a rejection or a retraction ends it; a dispute does not."""
    promotion = None
    for event in without_undone(events):
        if event.action == Action.PROMOTE:
            promotion = promotion or event
        elif event.action in (Action.REJECT, Action.RETRACT) or event.new_fields.state is FindingState.RETRACTED:
            promotion = None
    return promotion


def _reported_after_fix(project: Project, clocks: Iterable[Clock]) -> set[int]:
    series = defaultdict(list)
    for clock in clocks:
        if clock.fixed_by_id and clock.stopped_at and not clock.fixed_unseen:
            series[clock.finding.tool, clock.finding.scope].append((clock.pk, clock.stopped_at))
    reported = set()
    for (tool, scope), fixes in series.items():
        latest = project.runs.filter(tool=tool, scope=scope, branch="", sets_presence=True).order_by("-id")[:1]
        sightings = Sightings.objects.filter(run__in=latest, change=RunChange.KNOWN)
        for scanned_at, findings in sightings.values_list("run__scanned_at", "findings"):
            reported |= {finding for finding, fixed_at in fixes if fixed_at < scanned_at}.intersection(findings)
    return reported
