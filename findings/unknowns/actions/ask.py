from collections.abc import Sequence

from django.contrib.auth.models import User

from findings.errors import Refused
from findings.ledger.event_data import AskData
from findings.models import Event
from findings.triage.locked_finding import deciding
from findings.unknowns.actions.raise_unknown import hint_list, new_unknown
from findings.unknowns.locked_unknown import LockedUnknown
from findings.user_text import clean_user_text
from findings.vocabulary import Action, UnknownAction
from verifier.vocabulary import UnknownType


def ask(
    finding_id: int,
    *,
    by: User,
    version: int,
    kind: UnknownType = UnknownType.NEEDS_RUNTIME_TEST,
    reason: str = "",
    hints: Sequence[str] = (),
) -> Event:
    """The finding waits for a test or for context. With no new assertion, it waits for a test that is open."""
    with deciding(finding_id, Action.ASK, by=by, version=version) as case:
        if kind is UnknownType.OUTSIDE_BOUNDARY:
            raise Refused("Ask for a test or for context. For another system, raise an unknown.")
        testing = kind is UnknownType.NEEDS_RUNTIME_TEST
        asserted = clean_user_text(reason, case.project.pk)
        same = (each for each in case.open_unknowns if each.is_test and asserted in ("", each.assertion))
        test = next(same, None) if testing else None
        if test:
            locked = LockedUnknown(case.access, test)
            locked.record(UnknownAction.AWAIT, f"made finding #{finding_id} wait for {locked.name}", reason)
        else:
            assertion = reason if reason.strip() or not testing else case.discovery.title
            locked = new_unknown(
                case.access, case, kind, assertion, hints=[] if testing else hint_list(hints, case.project.pk)
            )
            locked.record(UnknownAction.RAISE, f"raised {locked.name}")
        summary = f"asked for {'a runtime test' if testing else 'context'} ({locked.name})"
        return case.record(summary, reason, AskData(locked.unknown.pk, raised=test is None))
