"""The rules of turns for a finding that is published. `findings.inbox.rules` lists them with the others."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec import UNSET

from findings.evidence.history import FindingHistory
from findings.inbox.work import Due, Work, presence_event
from findings.ledger.event_data import ApprovalData, DisclosureData, RetestData, VendorData
from findings.ledger.undone import without_undone
from findings.models import Event
from findings.publishing.retest_verdict import last_retest_event
from findings.publishing.revisions import barred_from_revision, declined_proposal, open_proposals
from findings.publishing.version_ranges import fixed_versions
from findings.vocabulary import Action, AttentionFlag, FindingState, MemberRole, TurnKind, UnknownAction, VendorStep
from verifier.probes.vocabulary import ProbeVerdict

_CORRECTS = (Action.CORRECT, Action.REVISE)
_WROTE = (VendorStep.SENT, VendorStep.FOLLOWED_UP)


def proposed_revision(work: Work) -> Iterator[Due]:
    if not (case := _published(work)):
        return
    if proposals := open_proposals(case):
        yield Due(TurnKind.REVISION, proposals[-1], role=MemberRole.APPROVER, excluded=barred_from_revision(case))
    elif (declined := declined_proposal(case)) and declined[0].by_id != declined[1].by_id:
        yield Due(TurnKind.REVISION_DECLINED, declined[1], declined[0].by_id, dismissible=True)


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


def published_flaw_came_or_went(work: Work) -> Iterator[Due]:
    if not (case := _published(work)):
        return
    latest = max(filter(None, map(presence_event, work.group)), key=attrgetter("pk"), default=None)
    dealt_with = case.latest(Action.PUBLISH, Action.RETEST)
    if latest and dealt_with and latest.pk > dealt_with.pk:
        if work.is_gone:
            yield Due(TurnKind.PUBLISHED_GONE, latest, _sender(case), dismissible=True)
        elif latest.action == Action.BACK and not any(_is_step(each, *_WROTE) for each in case.since(latest)):
            yield Due(TurnKind.PUBLISHED_BACK, latest, _sender(case), dismissible=True)


def doubted_publication(work: Work) -> Iterator[Due]:
    """Changed evidence or a later test result. Code that changed and is gone calls for a retest instead."""
    if not (case := _published(work)):
        return
    flagged = next((each for each in reversed(without_undone(case.events)) if "flag" in each.after), None)
    doubts = (AttentionFlag.TEST_RESULT, *([] if work.is_gone else [AttentionFlag.EVIDENCE_CHANGED]))
    if flagged and flagged.new_fields.flag in doubts:
        yield Due(TurnKind.SECOND_LOOK, flagged, role=MemberRole.APPROVER, dismissible=True)


def change_of_what_was_sent(work: Work) -> Iterator[Due]:
    """The vendor has the text from before a correction, a revision or a retraction."""
    if not (case := work.case) or case.finding.state not in (FindingState.PUBLISHED, FindingState.RETRACTED):
        return
    later = _since_publishing(case)
    changes = (
        each for each in reversed(later) if each.action in _CORRECTS or each.new_fields.state == FindingState.RETRACTED
    )
    if not (change := next(changes, None)) or _last(case.since(change), *_WROTE):
        return
    if _last(later, *_WROTE) or any(_discloses(each, "sent_on") and each.pk < change.pk for each in case.events):
        kind = TurnKind.CORRECTED if change.action in _CORRECTS else TurnKind.RETRACTED
        yield Due(kind, change, _sender(case), dismissible=True)


def retested_fix(work: Work) -> Iterator[Due]:
    """A fix that works waits for an approver to publish its version. One that does not goes back to the vendor."""
    case = _published(work)
    if not case or not (event := last_retest_event(case)):
        return
    retest, later, sender = RetestData.of(event), case.since(event), _sender(case)
    if retest.outcome is ProbeVerdict.CONTROL_HELD:
        if not any(_discloses(each, "fixed_in") for each in later):
            yield Due(TurnKind.FIX_VERIFIED, event, sender, dismissible=True)
            stated = [
                each for each in map(DisclosureData.of, case.effective(Action.DISCLOSURE)) if each.fixed_in is not UNSET
            ]
            if not stated or retest.version not in fixed_versions(str(stated[-1].fixed_in)):
                yield Due(TurnKind.FIXED_IN, event, role=MemberRole.APPROVER, dismissible=True)
    elif retest.outcome is None:
        yield from _retest_without_verdict(work, case, retest)
    elif not any(_is_step(each, *_WROTE) for each in later):
        yield Due(TurnKind.FIX_FAILED, event, sender)


def _retest_without_verdict(work: Work, case: FindingHistory, retest: RetestData) -> Iterator[Due]:
    """Once its tests are over, it waits for whoever asked for it."""
    tests = [each for each in work.questions if each.unknown.pk in retest.tests]
    if (
        not tests
        or any(each.unknown.is_open for each in tests)
        or any(each.unknown.disputed for each in work.questions)
    ):
        return
    asked = next(each for each in case.effective(Action.RETEST) if RetestData.of(each).tests == retest.tests)
    ended = max(
        (event for each in tests for event in each.events if event.step == UnknownAction.RESULT),
        key=attrgetter("pk"),
        default=asked,
    )
    if not any(_is_step(each, *_WROTE) and each.at > ended.at for each in case.since(asked)):
        yield Due(TurnKind.NO_VERDICT, ended, asked.by_id)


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
