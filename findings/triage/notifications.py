"""Sends mail and webhook calls for a person's event."""

from django.contrib.auth.models import User

from findings.access import ProjectAccess, project_members
from findings.evidence.case import FindingCase
from findings.ledger.event_data import PublishData
from findings.models import Event
from findings.outbox.enqueue import call_webhook, finding_path, has_mail, mail
from findings.triage.disputes import ResolverEligibility, eligibility_for_dispute
from findings.vocabulary import Action, FindingState, MemberRole

_WEBHOOK_TYPES = {
    Action.PROMOTE: "finding.promoted",
    Action.PUBLISH: "finding.published",
    Action.CORRECT: "finding.corrected",
    Action.RETRACT: "finding.retracted",
}


def send_notifications(event: Event) -> None:
    """An effect of the actions that `findings.apps` lists."""
    case, changed = FindingCase(event.finding), event.new_fields
    finding, key = case.finding, f"{case.finding.pk}:{event.action}:{event.pk}"
    who = event.by.username if event.by else "Somebody"
    # Also an upheld dispute.
    action = Action.RETRACT if changed.state is FindingState.RETRACTED else Action(event.action)
    if action in _WEBHOOK_TYPES:
        numbered = event.action in (Action.PUBLISH, Action.CORRECT, Action.RETRACT)
        number = PublishData.of(event).publication if numbered else None
        call_webhook(key, _WEBHOOK_TYPES[action], finding, {"by": who, "publication": number})
    if not has_mail():
        return
    path = finding_path(finding.pk)
    if action is Action.ASSIGN and changed.assignee_id:
        assignee = User.objects.filter(pk=changed.assignee_id)
        mail(key, case.project, assignee, f"{who} assigned finding #{finding.pk} to you", path, by=event.by)
    elif action is Action.DISPUTE:
        mail(
            key,
            case.project,
            _dispute_recipients(case, event),
            f"{who} disputed finding #{finding.pk}",
            path,
            by=event.by,
        )
    elif action is Action.PROMOTE and changed.state and not case.project.works_alone:
        approvers = project_members(case.project, MemberRole.APPROVER)
        mail(key, case.project, approvers, f"Finding #{finding.pk} waits for approval", f"{path}approve/", by=event.by)


def _dispute_recipients(case: FindingCase, dispute: Event) -> list[User]:
    """Those who can resolve it, the assignee, and whoever made the decision in dispute."""
    decided = case.latest(Action.PROMOTE, Action.REJECT, Action.PUBLISH)
    involved = {case.finding.assignee_id, decided.by_id if decided else None}
    roles = dict(case.project.memberships.values_list("user", "role"))
    return [
        person
        for person in project_members(case.project)
        if person.pk in involved
        or eligibility_for_dispute(case, ProjectAccess(person, case.project, MemberRole(roles[person.pk])), dispute)
        is not ResolverEligibility.NONE
    ]
