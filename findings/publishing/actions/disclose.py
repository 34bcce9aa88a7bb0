"""A disclosure's dates and its embargo. They decide nothing about the finding, so they make no new version of it."""

import re
from datetime import date, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from msgspec.structs import replace

from findings.access import access_finding
from findings.db.bulk import digest_of
from findings.db.locks import LockKind, lock_until_commit
from findings.errors import ChangedMeanwhile, Refused
from findings.evidence.embargoes import embargo_of, same_flaw
from findings.ledger.append import NewEvent, append_event
from findings.ledger.event_data import DisclosureData
from findings.models import Event, Finding
from findings.models.advisories import Disclosure, under_embargo
from findings.projects.public_names import REVIEWER
from findings.publishing.amendments import append_amendment
from findings.publishing.editable_disclosure import EditableDisclosure
from findings.publishing.public_content import describe_changes
from findings.publishing.version_order import require_fix_after_flaw
from findings.triage.locked_finding import require_head
from findings.user_text import clean_user_text
from findings.vocabulary import Action, FindingState, MemberRole
from verifier.cve_ids import is_cve_id
from verifier.text import one_line, shorten


@transaction.atomic
def disclose(
    finding_id: int,
    *,
    by: User,
    seen: str,
    sent_on: date | None = None,
    acknowledged_on: date | None = None,
    fixed_on: date | None = None,
    fixed_in: str = "",
    cve: str = "",
) -> Event:
    """Sets all five values. One that is not given is cleared. `seen` is the digest of what the form showed."""
    current = _locked(finding_id, by, MemberRole.REVIEWER)
    _require_seen(seen, current.dates_shown)
    latest = timezone.localdate() + timedelta(days=1)  # It is tomorrow already east of Greenwich.
    if wrong := [day for day in (sent_on, acknowledged_on, fixed_on) if day and not date(2000, 1, 1) <= day <= latest]:
        raise Refused(f"{wrong[0]} is not between 2000 and today. Record what has happened.")
    if acknowledged_on and not (sent_on and sent_on <= acknowledged_on):
        raise Refused("It cannot be acknowledged before it was sent.")
    if (cve := cve.strip().upper()) and not is_cve_id(cve):
        raise Refused(f"“{shorten(one_line(cve), 40)}” is no CVE id. One looks like CVE-2026-12345.")
    given = replace(
        current.values,
        sent_on=sent_on,
        acknowledged_on=acknowledged_on,
        fixed_on=fixed_on,
        fixed_in=clean_user_text(fixed_in, current.finding.project_id),
        cve=cve,
    )
    if not (changed := given.changes_from(current.values)):
        raise Refused("Nothing was changed.")
    if changed.get("fixed_in"):
        if not re.search(r"[0-9]", fixed_in):
            raise Refused("“Fixed in” takes a version, such as 2.4.1.")
        require_fix_after_flaw(current.wording(), given.fixed_in)
    return _save(current, by, f"recorded the disclosure: {describe_changes(changed)}", changed)


@transaction.atomic
def set_embargo(finding_id: int, *, by: User, seen: str, until: date | None) -> Event:
    """None lifts it. That can make a publication public, so it takes an approver."""
    current = _locked(finding_id, by, MemberRole.APPROVER)
    _require_seen(seen, current.embargo_shown)
    return change_embargo(current, by, until)


def change_embargo(current: EditableDisclosure, by: User, until: date | None) -> Event:
    """The caller holds the finding's lock and the project's numbering lock, and has checked what the approver saw."""
    if until and not under_embargo(until):
        raise Refused(f"An embargo until {until} would hold nothing back. Choose a day after today.")
    if until == current.values.embargo_until and (current.publication or not until):
        raise Refused("Nothing was changed." if until else "It has no embargo to lift.")
    if until:
        _extend_on_other_branches(current.finding, by, until)
    return _set_embargo(current, by, until)


def _extend_on_other_branches(finding: Finding, by: User, until: date) -> None:
    """Else the same flaw's other advisory would go public first."""
    others = same_flaw(Finding.objects.filter(pk=finding.pk)).filter(merged_into=None).exclude(pk=finding.pk)
    for other in others.filter(disclosure__embargo_until__gt=timezone.localdate(), disclosure__embargo_until__lt=until):
        _set_embargo(EditableDisclosure(other), by, until, f", with #{finding.pk}")


def _set_embargo(current: EditableDisclosure, by: User, until: date | None, remark: str = "") -> Event:
    for publication, held in current.retracted_under_embargo():
        # It describes the same flaw, so a longer embargo holds it too. A reopened finding never lets it out sooner.
        longer = until and held.embargo_until and until > held.embargo_until
        if longer or (current.finding.state == FindingState.RETRACTED and until != held.embargo_until):
            append_amendment(publication, replace(held, embargo_until=until), by)
    summary = f"set an embargo until {until}{remark}" if until else "lifted the embargo"
    return _save(current, by, summary, {"embargo_until": until})


def hold_retracted(head: Finding, by: User) -> None:
    """After a merge, a retracted publication that is still under embargo waits as long as the whole flaw does."""
    if until := embargo_of(head.pk):
        lock_until_commit(LockKind.NUMBERING, head.project_id)
        for publication, held in EditableDisclosure(head).retracted_under_embargo():
            if held.embargo_until and until > held.embargo_until:
                append_amendment(publication, replace(held, embargo_until=until), by, REVIEWER)


def _locked(finding_id: int, by: User, needed: MemberRole) -> EditableDisclosure:
    access, finding = access_finding(by, finding_id, lock=True)
    access.require(needed)
    require_head(finding)
    lock_until_commit(LockKind.NUMBERING, finding.project_id)
    current = EditableDisclosure(finding)
    if current.publication:
        access.require(MemberRole.APPROVER)
    return current


def _require_seen(seen: str, shown: dict[str, object]) -> None:
    if seen != digest_of(list(shown.values())):
        raise ChangedMeanwhile


def _save(current: EditableDisclosure, by: User, summary: str, changed: dict[str, date | str | None]) -> Event:
    if current.publication:
        append_amendment(current.publication, replace(current.values, **changed), by)
    return record_disclosure(current.finding, by, summary, changed)


def record_disclosure(
    finding: Finding, by: User | None, summary: str, changed: dict[str, date | str | None], run_id: int | None = None
) -> Event:
    """On the finding, which the caller has locked. It changes no publication."""
    Disclosure.objects.update_or_create(finding_id=finding.pk, defaults={**changed, "changed_at": timezone.now()})
    data = DisclosureData(**{name: str(value or "") for name, value in changed.items()})
    return append_event(
        NewEvent(finding_id=finding.pk, action=Action.DISCLOSURE, by=by, run_id=run_id, summary=summary, data=data)
    )
