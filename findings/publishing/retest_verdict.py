"""Where the latest retest of a published flaw stands."""

from findings.evidence.history import FindingHistory
from findings.ledger.event_data import RetestData
from findings.models import Event
from findings.vocabulary import Action
from verifier.probes.vocabulary import ProbeVerdict


def last_retest_event(case: FindingHistory) -> Event | None:
    """Of its latest publication."""
    event = case.latest(Action.RETEST, Action.PUBLISH)
    return event if event and event.action == Action.RETEST else None


def last_retest(case: FindingHistory) -> RetestData | None:
    return RetestData.of(event) if (event := last_retest_event(case)) else None


def verdict_words(retest: RetestData) -> str:
    if retest.outcome is ProbeVerdict.CONTROL_HELD:
        return f"fix verified in {retest.version}"
    if retest.outcome is ProbeVerdict.REPRODUCED:
        return f"the fix does not work in {retest.version}"
    return f"the retest of {retest.version} has no verdict yet"
