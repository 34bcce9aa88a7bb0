"""A frozen probe is disputed, and the dispute resolved or withdrawn, as a finding's is."""

from django.contrib.auth.models import User

from findings.errors import Forbidden, Refused
from findings.models.unknowns import UnknownEvent
from findings.triage.disputes import ResolverEligibility
from findings.unknowns.event_data import DisputeEndData, ProbeDisputeData, ProbeResolveData
from findings.unknowns.locked_unknown import LockedUnknown, UnknownFields, locked_unknown
from findings.user_text import require_text
from findings.vocabulary import MemberRole, UnknownAction, UnknownState

_SET_ASIDE: UnknownFields = {"state": UnknownState.OPEN, "answer": "", "probes_digest": "", "disputed": False}


def dispute_probe(unknown_id: int, *, by: User, seen: str, probe: int, reason: str) -> UnknownEvent:
    with locked_unknown(unknown_id, by=by, needed=MemberRole.TESTER, seen=seen) as locked:
        if locked.frozen is None or all(each.number != probe for each in locked.frozen.probes):
            raise Refused(f"This test has no frozen probe {probe}.")
        if any(ProbeDisputeData.of(dispute).probe == probe for dispute in locked.disputes):
            raise Refused(f"Probe {probe} is disputed already.")
        summary, data = f"disputed probe {probe} of {locked.name}", ProbeDisputeData(probe, locked.frozen.digest)
        event = locked.record(
            UnknownAction.DISPUTE, summary, require_text(reason, "A dispute needs a reason."), data, disputed=True
        )
        return locked.add_to_finding_timeline(event)


def resolve_dispute(unknown_id: int, *, by: User, seen: str, dispute: int, upheld: bool, reason: str) -> UnknownEvent:
    """An upheld dispute sets the probes and their results aside, and the test is open for new ones."""
    with locked_unknown(unknown_id, by=by, needed=MemberRole.REVIEWER, seen=seen) as locked:
        disputed = _open_dispute(locked, dispute)
        if (eligibility := locked.eligibility_for_dispute(disputed)) is ResolverEligibility.NONE:
            needed = "an approver" if locked.resolver is MemberRole.APPROVER else "a reviewer"
            raise Forbidden(f"This dispute needs {needed} who is no party.")
        require_text(reason, "Resolving a dispute needs a reason.")
        by_owner = eligibility is ResolverEligibility.LAST_RESORT
        probe = ProbeDisputeData.of(disputed).probe
        summary = f"{'upheld' if upheld else 'dismissed'} the dispute of probe {probe} of {locked.name}"
        summary += ", as an owner who is party to it, since nobody else is eligible" if by_owner else ""
        data = ProbeResolveData(dispute, upheld, by_owner)
        test, fields = locked.unknown, _SET_ASIDE if upheld else UnknownFields(disputed=len(locked.disputes) > 1)
        loses_results = upheld and test.results.filter(probes_digest=test.probes_digest).exists()
        event = locked.record(
            UnknownAction.RESOLVE, summary, reason, data, **(fields | {"owner_ruled": test.owner_ruled or by_owner})
        )
        return locked.add_to_finding_timeline(event, flag_finding=loses_results)


def withdraw_dispute(unknown_id: int, *, by: User, seen: str, dispute: int) -> UnknownEvent:
    with locked_unknown(unknown_id, by=by, needed=MemberRole.TESTER, seen=seen) as locked:
        if (disputed := _open_dispute(locked, dispute)).by != by:
            raise Forbidden("Only the person who raised a dispute can withdraw it.")
        summary = f"withdrew the dispute of probe {ProbeDisputeData.of(disputed).probe} of {locked.name}"
        return locked.add_to_finding_timeline(
            locked.record(
                UnknownAction.WITHDRAW, summary, data=DisputeEndData(dispute), disputed=len(locked.disputes) > 1
            )
        )


def _open_dispute(locked: LockedUnknown, dispute: int) -> UnknownEvent:
    if (found := next((each for each in locked.disputes if each.pk == dispute), None)) is None:
        raise Refused("That dispute is no longer open.")
    return found
