"""Decides on several reports at once. Each step is the action that one finding has."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import transaction

from findings.access import access_finding
from findings.errors import ChangedMeanwhile, Refused
from findings.evidence.case import FindingCase
from findings.ledger.changed_work import told_at_the_end
from findings.merging.actions.merge import merge
from findings.merging.actions.split import split
from findings.merging.plan import MergePlan
from findings.triage.actions.bulk import BulkAction, BulkOutcome, in_bulk
from findings.vocabulary import FindingState, MemberRole


def merge_cluster(
    lead_id: int, members: Mapping[int, int], *, by: User, version: int, then: BulkAction | None = None
) -> BulkOutcome:
    """`members` has the version that the person saw of each. `then` decides on the lead, or nothing is merged."""
    with transaction.atomic(), told_at_the_end():
        access, lead = access_finding(by, lead_id, lock=True)
        access.require(MemberRole.REVIEWER)
        if lead.version != version:
            raise ChangedMeanwhile(
                f"#{lead_id} has changed since you loaded the page, so nothing was done. Read it again."
            )
        outcome = in_bulk(
            members, lambda pk, seen: merge(pk, by=by, version=seen, other=lead_id, seen=_unread_plan(pk, lead_id, by))
        )
        if then:
            lead.refresh_from_db(fields=["version"])
            then(lead_id, lead.version)
        return outcome


def split_cluster(lead_id: int, members: Mapping[int, int], *, by: User) -> BulkOutcome:
    if not members:
        raise Refused("Untick the reports that do not belong here, and then split them off.")
    return in_bulk(members, lambda pk, seen: split(pk, by=by, version=seen, other=lead_id))


def _unread_plan(finding_id: int, lead_id: int, by: User) -> str:
    """The page says that each takes the lead's state and severity. That is all that an untouched report can lose."""
    merged, kept = (FindingCase(access_finding(by, pk)[1]) for pk in (finding_id, lead_id))
    plan, finding = MergePlan(merged, kept), merged.finding
    untouched = finding.state == FindingState.OPEN and not finding.decided_severity
    if plan.conflicts and not (untouched and plan.only_state_or_severity_conflicts):
        raise Refused(f"{plan.conflicts[0]} Merge it on its own page.")
    return plan.digest
