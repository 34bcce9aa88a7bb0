"""Who may take which action, from which state, and where it leads. This table is the only place that says so."""

from typing import NamedTuple

from findings.vocabulary import Action, MemberRole, State


class Move(NamedTuple):
    role: MemberRole
    sources: frozenset[State]
    target: State | None = None  # None: the state stays, or the action works it out.
    decides: bool = True  # It needs the version that the person saw, and makes the next one.
    clears_flag: bool = False


def _states(*states: State) -> frozenset[State]:
    return frozenset(states)


_ANY = frozenset(State)
_UNSETTLED = _states(State.OPEN, State.WAITING, State.PROMOTED)
_TESTER, _REVIEWER, _APPROVER = MemberRole.TESTER, MemberRole.REVIEWER, MemberRole.APPROVER

TABLE: dict[Action, Move] = {
    Action.PROMOTE: Move(_REVIEWER, _UNSETTLED, State.PROMOTED, clears_flag=True),
    Action.REJECT: Move(_REVIEWER, _UNSETTLED, State.REJECTED, clears_flag=True),
    Action.DOWNGRADE: Move(_REVIEWER, _UNSETTLED),
    Action.SCORE: Move(_REVIEWER, _UNSETTLED),
    Action.ASK: Move(_REVIEWER, _states(State.OPEN, State.PROMOTED), State.WAITING),
    Action.ANSWER: Move(_TESTER, _states(State.WAITING), State.OPEN),
    Action.DISPUTE: Move(_TESTER, _ANY - {State.DISPUTED, State.RETRACTED}, State.DISPUTED),
    Action.RESOLVE: Move(_REVIEWER, _states(State.DISPUTED)),
    Action.WITHDRAW: Move(_TESTER, _states(State.DISPUTED)),
    Action.EDIT_ADVISORY: Move(_REVIEWER, _UNSETTLED),
    Action.PUBLISH: Move(_APPROVER, _states(State.PROMOTED), State.PUBLISHED, clears_flag=True),
    Action.CORRECT: Move(_APPROVER, _states(State.PUBLISHED), clears_flag=True),
    Action.RETRACT: Move(_APPROVER, _states(State.PUBLISHED), State.RETRACTED, clears_flag=True),
    Action.REOPEN: Move(
        _REVIEWER, _states(State.WAITING, State.PROMOTED, State.REJECTED, State.RETRACTED), State.OPEN, clears_flag=True
    ),
    Action.UNDO: Move(_TESTER, _ANY),
    Action.STRIKE: Move(_REVIEWER, _UNSETTLED),
    Action.ADD_EXHIBIT: Move(_REVIEWER, _UNSETTLED),
    Action.MERGE: Move(_REVIEWER, _UNSETTLED | {State.REJECTED}),
    Action.SPLIT: Move(_REVIEWER, _ANY),
    Action.ASSIGN: Move(_REVIEWER, _ANY, decides=False),
    Action.COMMENT: Move(_TESTER, _ANY, decides=False),
}


def allows(action: Action, role: MemberRole, state: str) -> bool:
    move = TABLE[action]
    return role.covers(move.role) and state in move.sources
