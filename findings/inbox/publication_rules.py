"""The rules of turns for a finding that is published. `findings.inbox.rules` lists them with the others."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from findings.evidence.history import FindingHistory
from findings.inbox.work import Due, Work, presence_event
from findings.ledger.event_data import ApprovalData, DisclosureData, RetestData, VendorData
from findings.models import Event
from findings.publishing.revisions import barred_from_revision, open_proposals
from findings.publishing.version_ranges import fixed_versions
from findings.vocabulary import Action, FindingState, MemberRole, TurnKind, VendorStep
from verifier.probes.vocabulary import ProbeVerdict

_WROTE = (VendorStep.SENT, VendorStep.FOLLOWED_UP)


def proposed_revision(work: Work) -> Iterator[Due]:
    if not (case := _published(work)):
        return
    if proposals := open_proposals(case):
        yield Due(TurnKind.REVISION, proposals[-1], role=MemberRole.APPROVER, excluded=barred_from_revision(case))
    elif (last := case.latest(Action.DECLINE_REVISION, Action.REVISE, Action.PUBLISH)) and (
        last.action == Action.DECLINE_REVISION
    ):
        proposal = case.latest(Action.PROPOSE_REVISION)
        if proposal and proposal.by_id != last.by_id:
            yield Due(TurnKind.REVISION_DECLINED, last, proposal.by_id, dismissible=True)


def unsent_publication(work: Work) -> Iterator[Due]:
    """It can be dismissed, since some publications have no vendor."""
    case = _published(work)
    if case and (published := case.latest(Action.PUBLISH)) and ApprovalData.of(published).awaits_vendor:
        later = case.since(published)
        if not any(_is_step(each, *_WROTE) or _discloses(each, "sent_on", "fixed_on", "fixed_in") for each in later):
            yield Due(TurnKind.UNSENT, published, _sender(case), dismissible=True)


def silent_vendor(work: Work) -> Iterator[Due]:
    case = _published(work)
    due = _last(_since_publishing(case), VendorStep.FOLLOW_UP_DUE) if case else None
    if case and due and not any(map(_breaks_the_silence, case.since(due))):
        yield Due(TurnKind.FOLLOW_UP, due, _sender(case))


def published_flaw_is_gone(work: Work) -> Iterator[Due]:
    if (case := _published(work)) and work.is_gone:
        gone = max(filter(None, map(presence_event, work.group)), key=attrgetter("pk"))
        if (dealt_with := case.latest(Action.PUBLISH, Action.RETEST)) and gone.pk > dealt_with.pk:
            yield Due(TurnKind.PUBLISHED_GONE, gone, _sender(case), dismissible=True)


def retested_fix(work: Work) -> Iterator[Due]:
    """A fix that works waits for an approver to publish its version. One that does not goes back to the vendor."""
    case = _published(work)
    if not case or not (event := case.latest(Action.RETEST, Action.PUBLISH)) or event.action != Action.RETEST:
        return
    retest, later, sender = RetestData.of(event), case.since(event), _sender(case)
    if retest.outcome is ProbeVerdict.REPRODUCED and not any(_is_step(each, *_WROTE) for each in later):
        yield Due(TurnKind.FIX_FAILED, event, sender)
    if retest.outcome is ProbeVerdict.CONTROL_HELD and not any(_discloses(each, "fixed_in") for each in later):
        yield Due(TurnKind.FIX_VERIFIED, event, sender, dismissible=True)
        stated = [str(DisclosureData.of(each).fixed_in) for each in case.events if _discloses(each, "fixed_in")]
        if not stated or retest.version not in fixed_versions(stated[-1]):
            yield Due(TurnKind.FIXED_IN, event, role=MemberRole.APPROVER, dismissible=True)


def _published(work: Work) -> FindingHistory | None:
    return work.case if work.case and work.case.finding.state == FindingState.PUBLISHED else None


def _since_publishing(case: FindingHistory) -> Sequence[Event]:
    published = case.latest(Action.PUBLISH)
    return case.since(published) if published else ()


def _sender(case: FindingHistory) -> int | None:
    """Whoever last wrote to the vendor, or else promoted the finding."""
    event = _last(_since_publishing(case), *_WROTE) or case.promotion
    return event.by_id if event else None


def _last(events: Sequence[Event], *steps: VendorStep) -> Event | None:
    return next((each for each in reversed(events) if _is_step(each, *steps)), None)


def _is_step(event: Event, *steps: VendorStep) -> bool:
    return event.action == Action.VENDOR and VendorData.of(event).step in steps


def _discloses(event: Event, *fields: str) -> bool:
    return event.action == Action.DISCLOSURE and any(getattr(DisclosureData.of(event), name) for name in fields)


def _breaks_the_silence(event: Event) -> bool:
    return (
        event.action == Action.RETEST
        or _is_step(event, VendorStep.ACKNOWLEDGED, *_WROTE)
        or _discloses(event, "acknowledged_on", "fixed_on", "fixed_in")
    )
