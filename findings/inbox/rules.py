"""Whose turn it is. Each rule reads the ledger as it stands, so a turn ends by itself when somebody acts.

This table is the only place that says so. The inbox, the home page, the header's count and the mail all follow it.
"""

from collections.abc import Callable, Iterator

from findings.inbox import publication_rules
from findings.inbox.work import Due, Question, Work
from findings.ledger.event_data import AskData, CommentData
from findings.ledger.undone import without_undone
from findings.models import Event, Unknown
from findings.models.unknowns import UnknownEvent
from findings.publishing.second_person import barred_approvers
from findings.triage.disputes import parties_to, resolver_of
from findings.unknowns.detail import open_disputes
from findings.unknowns.listing import DISMISSED_STATES
from findings.vocabulary import Action, FindingState, MemberRole, TurnKind, UnknownAction, UnknownState

_WAITS_FOR_OTHERS: dict[str, TurnKind] = {
    UnknownAction.QUESTION: TurnKind.QUESTION,
    UnknownAction.BLOCK: TurnKind.BLOCKED,
}
_SAID = (UnknownAction.COMMENT, UnknownAction.HAND_BACK, *_WAITS_FOR_OTHERS)
_HANDS_OVER = (UnknownAction.ASSIGN, UnknownAction.HAND_BACK, UnknownAction.REOPEN, UnknownAction.RETYPE)
_CLOSES = (UnknownAction.RESULT, UnknownAction.ANSWER, UnknownAction.FILE)


def _open_finding(work: Work) -> Iterator[Due]:
    """It waits for its assignee. If it came back after it was last assigned, for whoever had passed it on."""
    if not (case := work.case) or case.finding.state != FindingState.OPEN or work.is_gone:
        return
    events, assignee = without_undone(case.events), case.finding.assignee_id
    came_back = next((each for each in reversed(events) if each.new_fields.state), None)
    assigned = next(
        (each for each in reversed(events) if "assignee_id" in each.after or each.action == Action.ASSIGN), None
    )
    if came_back and not (assignee and assigned and assigned.pk > came_back.pk):
        earlier = (each for each in reversed(events) if each.pk < came_back.pk and each.new_fields.state)
        passer = next(
            (each.by_id for each in earlier if each.action in (Action.PROMOTE, Action.REJECT, Action.ASK)), None
        )
        if came_back.action == Action.SEND_BACK:
            yield Due(TurnKind.SENT_BACK, came_back, passer)
            return
        if came_back.action in (Action.EVIDENCE_CHANGED, Action.RESOLVE, Action.WITHDRAW) and passer:
            yield Due(TurnKind.REOPENED, came_back, passer)
            return
        if came_back.action == Action.ANSWER and not any(_closed_question(work)):
            yield Due(TurnKind.ANSWER, came_back, passer)
            return
    tested_by_them = any(
        each.unknown.is_test and each.unknown.state != UnknownState.SUPERSEDED and _was_theirs(each, assignee)
        for each in work.questions
    )
    if (
        assignee
        and assigned
        and not tested_by_them
        and not any(each.user_id == assignee for each in _closed_question(work))
    ):
        yield Due(TurnKind.ASSIGNED, assigned, assignee, MemberRole.TESTER)


def _was_theirs(question: Question, user_id: int | None) -> bool:
    handed_back = any(each.step == UnknownAction.HAND_BACK and each.by_id == user_id for each in question.events)
    return question.unknown.assignee_id == user_id or handed_back


def _promoted_finding(work: Work) -> Iterator[Due]:
    if (case := work.case) and case.finding.state == FindingState.PROMOTED and case.promotion:
        yield Due(TurnKind.APPROVE, case.promotion, role=MemberRole.APPROVER, excluded=barred_approvers(case))


def _disputes(work: Work) -> Iterator[Due]:
    role = resolver_of(work.case)
    if work.case and (dispute := work.case.dispute):
        yield Due(TurnKind.DISPUTE, dispute, role=role, excluded=parties_to(work.case, dispute))
    for question in work.questions:
        for each in open_disputes(question.unknown, question.events):
            frozen = _last(question, UnknownAction.FREEZE)
            parties = {event.by_id for event in (each, frozen) if event and event.by_id}
            yield Due(TurnKind.DISPUTE, each, role=role, unknown_id=question.unknown.pk, excluded=parties)


def _open_question(work: Work) -> Iterator[Due]:
    """It waits for its assignee, unless they wait for a reply. A run's own question for context waits for nobody."""
    if work.case and work.case.finding.state in DISMISSED_STATES:
        return
    for question in (each for each in work.questions if each.unknown.is_open):
        unknown, handed = question.unknown, _last(question, *_HANDS_OVER)
        if unknown.assignee_id:
            due = _with_its_assignee(question, handed)
        elif handed and handed.step == UnknownAction.HAND_BACK:
            due = Due(TurnKind.HANDED_BACK, handed, _asker(question, handed.by_id))
        elif unknown.outdated:
            due = Due(TurnKind.OUTDATED, handed or unknown)
        elif unknown.is_test:
            due = Due(TurnKind.NO_TESTER, handed or unknown)
        elif _is_awaited(work, unknown):
            due = Due(TurnKind.NO_ANALYST, handed or unknown)
        else:
            continue
        yield due._replace(unknown_id=unknown.pk)


def _with_its_assignee(question: Question, handed: UnknownEvent | None) -> Due:
    assignee = question.unknown.assignee_id
    by_a_run = question.unknown.outdated and handed and not handed.by_id
    due = theirs = Due(
        TurnKind.OUTDATED if by_a_run else TurnKind.ASSIGNED, handed or question.unknown, assignee, MemberRole.TESTER
    )
    for event in (each for each in question.events if not handed or each.pk > handed.pk):
        waits = due.role is not MemberRole.TESTER
        if event.step in _WAITS_FOR_OTHERS:
            due = Due(_WAITS_FOR_OTHERS[event.step], event, _asker(question, assignee))
        elif event.step == UnknownAction.COMMENT and event.by_id != assignee and (waits or due.kind is TurnKind.REPLY):
            due = theirs._replace(kind=TurnKind.REPLY, cause=event)
        elif event.step == UnknownAction.FREEZE and waits:
            due = theirs._replace(cause=event)
    return due


def _closed_question(work: Work) -> Iterator[Due]:
    """A result or an answer waits until somebody decides on its finding, or hands that on."""
    case = work.case
    acts = (each for each in (without_undone(case.events) if case else ()) if _settles(each))
    settled_at = max((each.at for each in acts), default=None)
    is_work = bool(case and case.finding.state == FindingState.OPEN and not work.is_gone)
    for question in (each for each in work.questions if each.unknown.state == UnknownState.ANSWERED):
        closed = _last(question, *_CLOSES)
        if not closed or (settled_at and settled_at > closed.at):
            continue
        asker = _asker(question, None if is_work else closed.by_id)
        if asker or (question.unknown.is_test and (is_work or not _asker(question, None))):
            kind = TurnKind.RESULT if question.unknown.is_test else TurnKind.ANSWER
            yield Due(kind, closed, asker, unknown_id=question.unknown.pk, dismissible=not is_work)


def _settles(event: Event) -> bool:
    """A score or an edit is only a step on the way."""
    decides = event.action in (Action.PROMOTE, Action.RETEST) or (
        event.new_fields.state and event.action != Action.ANSWER
    )
    return bool(event.by_id and event.action != Action.UNDO and (decides or event.action == Action.ASSIGN))


def _mentions(work: Work) -> Iterator[Due]:
    """One ends when that person next does anything there."""
    of_findings = [event for case in work.group for event in case.events]
    said: list[tuple[Event | UnknownEvent, int | None]] = [
        *((each, None) for each in of_findings if each.action in (Action.COMMENT, Action.SEND_BACK)),
        *((each, each.unknown_id) for question in work.questions for each in question.events if each.step in _SAID),
    ]
    everything: list[Event | UnknownEvent] = [*of_findings, *(each for one in work.questions for each in one.events)]
    for event, unknown_id in said:
        for user_id in set(CommentData.of(event).mentions) - {event.by_id}:
            if not any(each.by_id == user_id and each.at > event.at for each in everything):
                yield Due(TurnKind.MENTION, event, user_id, MemberRole.VIEWER, unknown_id, dismissible=True)


RULES: tuple[Callable[[Work], Iterator[Due]], ...] = (
    _open_finding,
    _promoted_finding,
    _disputes,
    publication_rules.proposed_revision,
    publication_rules.unsent_publication,
    publication_rules.silent_vendor,
    publication_rules.published_flaw_is_gone,
    publication_rules.retested_fix,
    _open_question,
    _closed_question,
    _mentions,
)


def turns_due(work: Work) -> list[Due]:
    return [due for rule in RULES for due in rule(work)]


def _last(question: Question, *steps: UnknownAction) -> UnknownEvent | None:
    return next((each for each in reversed(question.events) if each.step in steps), None)


def _asker(question: Question, but: int | None) -> int | None:
    """Whoever last assigned it or asked for it, other than `but`."""
    steps = (UnknownAction.ASSIGN, UnknownAction.AWAIT, UnknownAction.RAISE)
    askers = (each.by_id for each in reversed(question.events) if each.step in steps)
    return next((each for each in askers if each and each != but), None)


def _is_awaited(work: Work, unknown: Unknown) -> bool:
    case = work.case
    asked = case.latest(Action.ASK) if case and case.finding.state == FindingState.WAITING else None
    return bool(asked and AskData.of(asked).unknown == unknown.pk)
