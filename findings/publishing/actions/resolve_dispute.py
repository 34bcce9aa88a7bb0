from django.contrib.auth.models import User

from findings.errors import Forbidden
from findings.ledger.event_data import ResolveData
from findings.models import Event
from findings.models.events import FindingFields
from findings.publishing.corrections import append_correction
from findings.triage.disputes import ResolverEligibility, eligibility_for_dispute, state_before
from findings.triage.locked_finding import deciding
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import Action, CorrectionKind, FindingState


def resolve(finding_id: int, *, by: User, version: int, upheld: bool, reason: str) -> Event:
    """An upheld dispute reopens the finding, or retracts its publication. Otherwise the state before stands."""
    with deciding(finding_id, Action.RESOLVE, by=by, version=version) as case:
        assert case.dispute
        eligibility, before = eligibility_for_dispute(case, case.access, case.dispute), state_before(case, case.dispute)
        if eligibility is ResolverEligibility.NONE:
            resolver = "an approver" if before is FindingState.PUBLISHED else "a reviewer"
            raise Forbidden(f"This dispute needs {resolver} who is no party to it.")
        require_text(reason, "Resolving a dispute needs a reason.")
        by_owner = eligibility is ResolverEligibility.LAST_RESORT
        remark = ", as an owner who is party to it, since nobody else is eligible" if by_owner else ""
        state = (
            before if not upheld else FindingState.RETRACTED if before is FindingState.PUBLISHED else FindingState.OPEN
        )
        if state is FindingState.RETRACTED:
            append_correction(
                case,
                CorrectionKind.RETRACTION,
                f"A dispute was upheld{remark}: {clean_user_text(reason, case.project.pk)}",
                by,
            )
        return case.record(
            f"{'upheld' if upheld else 'dismissed'} the dispute{remark}; it is {state}",
            reason,
            ResolveData(upheld, by_owner, of_publication=before is FindingState.PUBLISHED),
            sets=FindingFields(state=state),
        )
