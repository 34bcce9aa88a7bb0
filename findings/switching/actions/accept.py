from django.db import transaction
from django.utils import timezone

from findings.access import ProjectAccess
from findings.errors import NotFound, Refused
from findings.models import Event
from findings.models.old_decisions import OldDecision
from findings.models.remediation import Clock, ClockStatus
from findings.remediation.actions.accept_risk import MAX_ACCEPTANCE, accept_risk
from findings.switching.proposals import REJECTIONS
from findings.triage.actions.promote import promote
from findings.triage.actions.reject import reject
from findings.vocabulary import FindingState, MemberRole


@transaction.atomic
def accept_old_decision(access: ProjectAccess, decision_id: int, *, seen: str) -> Event:
    """The person's own rejection or promotion, with the old decision as its reason. `seen` is what `shown_as` gave."""
    access.require(MemberRole.REVIEWER)
    old = access.project.old_decisions.select_for_update().filter(pk=decision_id).first()
    if old is None or old.finding is None:
        raise NotFound("That old decision matches no finding of this project.")
    finding, reason = old.finding, f"{old.sentence}.\n\n{old.reason}".strip()
    if old.accepted or finding.state != FindingState.OPEN:
        raise Refused(f"#{finding.pk} was decided here already.")
    if seen != shown_as(old, finding.version):
        raise Refused(f"#{finding.pk} or its proposal has changed since you opened the list.")
    if gate := REJECTIONS.get(old.outcome):
        event = reject(finding.pk, by=access.user, version=finding.version, gate=gate, reason=reason)
    else:
        event = promote(finding.pk, by=access.user, version=finding.version, reason=reason, bulk=True)
        _keep_accepted_risk(access, old, reason)
    OldDecision.objects.filter(pk=old.pk).update(accepted=True)
    return event


def shown_as(old: OldDecision, version: int) -> str:
    return f"{old.finding_id}.{version}.{old.outcome}"


def _keep_accepted_risk(access: ProjectAccess, old: OldDecision, reason: str) -> None:
    """Only an approver can accept a risk, and only until a day. Otherwise the finding's deadline runs."""
    today, clock = (
        timezone.now().date(),
        Clock.objects.filter(pk=old.finding_id or 0, status=ClockStatus.RUNNING).first(),
    )
    if clock and access.project.remediates and access.can_approve and old.expires_on and old.expires_on >= today:
        until = min(old.expires_on, today + MAX_ACCEPTANCE)
        accept_risk(clock.pk, by=access.user, version=clock.version, until=until, reason=reason)
