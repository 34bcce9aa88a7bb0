"""A tool that tries a secret can show that a decision on it was wrong."""

from collections.abc import Sequence

from django.db.models import Max

from findings.evidence.merged_groups import of_head
from findings.importing.staging import StagedDiscovery
from findings.models import Event, Finding, Run
from findings.vocabulary import Action, FindingState
from verifier.checking import CheckedDiscovery, CheckedRun
from verifier.report import Secret


def _is_verified(checked: CheckedDiscovery) -> bool:
    return isinstance(secret := checked.discovery.details, Secret) and secret.verified


def may_refute_a_revocation(checked: CheckedRun, since: Run) -> bool:
    """A report that states no time can be a new scan with the very same bytes."""
    if checked.run.scanned_at or not any(map(_is_verified, checked.findings)):
        return False
    records = Event.objects.filter(finding__project=since.project_id, finding__revoked=True, action=Action.REVOKE)
    return records.filter(at__gt=since.created_at).exists()


def shown_to_work(run: Run, staged: Sequence[StagedDiscovery]) -> set[int]:
    """Those that another tool only suspected, and those that were recorded as revoked before this scan."""
    verified = [each for each in staged if each.is_current and _is_verified(each.checked)]
    if not verified or run.branch:
        return set()
    findings = Finding.objects.filter(pk__in=[each.finding_id for each in verified])
    rows = findings.values_list("id", "merged_into", of_head("revoked"), of_head("state"))
    revoked = {pk: head or pk for pk, head, is_revoked, _ in rows if is_revoked}
    records = Event.objects.filter(action=Action.REVOKE, finding__in=revoked.values()).values_list("finding")
    recorded_at = dict(records.annotate(Max("at")))
    rejected = {pk for pk, _, _, state in rows if state == FindingState.REJECTED and pk not in revoked}
    return {pk for pk, head in revoked.items() if recorded_at.get(head, run.scanned_at) <= run.scanned_at} | {
        each.finding_id for each in verified if each.twin_id and each.finding_id in rejected
    }
