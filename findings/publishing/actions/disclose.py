"""A disclosure's dates and its embargo. They decide nothing about the finding, so they make no new version of it."""

from collections.abc import Collection
from datetime import date, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from msgspec.structs import replace

from findings.access import access_finding
from findings.dates import embargo_end, format_moment, utc_today
from findings.db.bulk import digest_of
from findings.db.locks import LockKind, lock_until_commit
from findings.errors import ChangedMeanwhile, Refused
from findings.evidence.embargoes import embargo_of
from findings.ledger.append import NewEvent, append_event
from findings.ledger.event_data import DisclosureData
from findings.models import Event, Finding
from findings.models.advisories import Disclosure, disclosure_of, under_embargo
from findings.projects.public_names import APPROVER, REVIEWER
from findings.publishing.amendments import append_amendment
from findings.publishing.editable_disclosure import EditableDisclosure
from findings.publishing.public_content import describe_changes
from findings.publishing.version_ranges import require_fix_after_flaw, require_fixed_versions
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
    latest = utc_today() + timedelta(days=1)  # It is tomorrow already east of Greenwich.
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
        require_fixed_versions(given.fixed_in)
        require_fix_after_flaw(current.wording(), given.fixed_in)
    return _save(current, by, f"recorded the disclosure: {describe_changes(changed)}", changed)


@transaction.atomic
def set_embargo(finding_id: int, *, by: User, seen: str, until: date | None, also: Collection[int] = ()) -> Event:
    """None lifts it. That can make a publication public, so it takes an approver.

    `also` are the flaw's other findings whose embargo the approver has agreed to shorten with it.
    """
    current = _locked(finding_id, by, MemberRole.APPROVER)
    _require_seen(seen, current.embargo_shown)
    return change_embargo(current, by, until, also)


def change_embargo(current: EditableDisclosure, by: User, until: date | None, also: Collection[int] = ()) -> Event:
    """The caller holds the finding's lock and the project's numbering lock, and has checked what the approver saw."""
    if until and not under_embargo(until):
        raise Refused(
            f"An embargo until {format_moment(embargo_end(until))} would hold nothing back. Choose a later day."
        )
    if until == current.values.embargo_until and (current.publication or not until):
        raise Refused("Nothing was changed." if until else "It has no embargo to lift.")
    for other in current.held_elsewhere():
        held = disclosure_of(other).embargo_until
        if held and held > (until or date.min) and other.pk not in also:
            raise Refused(
                f"#{other.pk} is the same flaw, and under embargo until {held}. Keep that date, or agree under "
                "Disclosure and embargo to shorten its embargo too."
            )
        if held != until:
            _set_embargo(EditableDisclosure(other), by, until, f", with #{current.finding.pk}")
    return _set_embargo(current, by, until)


def hold_flaw(head: Finding, by: User) -> None:
    """After a merge, all of the flaw that is still under embargo waits for the latest date."""
    if until := embargo_of(head.pk):
        lock_until_commit(LockKind.NUMBERING, head.project_id)
        kept = EditableDisclosure(Finding.objects.get(pk=head.pk))
        for each in (kept, *map(EditableDisclosure, kept.held_elsewhere())):
            if (held := each.values.embargo_until) and under_embargo(held) and held < until:
                _set_embargo(each, by, until, f", by a merge into #{head.pk}", REVIEWER)
            else:
                _amend_retracted(each, by, until, REVIEWER)


def _set_embargo(
    current: EditableDisclosure, by: User, until: date | None, remark: str = "", role: str = APPROVER
) -> Event:
    _amend_retracted(current, by, until, role, may_shorten=current.finding.state == FindingState.RETRACTED)
    summary = f"set an embargo until {until}" if until else "lifted the embargo"
    return _save(current, by, summary + remark, {"embargo_until": until}, role)


def _amend_retracted(
    current: EditableDisclosure, by: User, until: date | None, role: str, *, may_shorten: bool = False
) -> None:
    """It describes the same flaw, so a longer embargo holds it too. A reopened finding never lets it out sooner."""
    for publication, held in current.retracted_under_embargo():
        if (until or date.min) > (held.embargo_until or date.min) or (may_shorten and until != held.embargo_until):
            append_amendment(publication, replace(held, embargo_until=until), by, role)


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


def _save(
    current: EditableDisclosure, by: User, summary: str, changed: dict[str, date | str | None], role: str = APPROVER
) -> Event:
    if current.publication:
        append_amendment(current.publication, replace(current.values, **changed), by, role)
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
