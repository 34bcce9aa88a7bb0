from django.contrib.auth.models import User

from findings.errors import Refused
from findings.ledger.event_data import SplitData
from findings.merging import rules
from findings.models import Event
from findings.models.events import FindingFields
from findings.triage.locked_finding import deciding
from findings.vocabulary import Action


def split(finding_id: int, *, by: User, version: int, other: int, reason: str = "") -> Event:
    """Says that the finding is not the same as `other`, and takes it out of `other` if it was merged there."""
    with deciding(finding_id, Action.SPLIT, by=by, version=version) as case:
        partner = rules.lock_other_finding(case.finding, other, by)
        if partner.finding.merged_into_id == finding_id:
            raise Refused(f"#{other} was merged into this finding. Split it off on its own page.")
        if case.finding.merged_into_id == other:
            event = case.record(
                f"split it off #{other}", reason, SplitData(other), sets=FindingFields(merged_into_id=None)
            )
            rules.after_split(partner, event)
            return event
        return case.record(f"kept it apart from #{other} of {partner.finding.tool}", reason, SplitData(other))
