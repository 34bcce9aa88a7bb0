"""A disclosure's dates and its embargo. They decide nothing about the finding, so they make no new version of it."""

import re
from datetime import date, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from findings.access import access_finding
from findings.errors import Refused
from findings.ledger.append import NewEvent, append_event
from findings.ledger.event_data import DisclosureData
from findings.models import Event, Finding, Publication
from findings.models.advisories import Disclosure, under_embargo
from findings.triage.locked_finding import require_head
from findings.user_text import clean_user_text
from findings.vocabulary import Action, MemberRole
from verifier.cve_ids import is_cve_id
from verifier.text import one_line, shorten

FIELD_LABELS = {
    "sent_on": "sent",
    "acknowledged_on": "acknowledged",
    "fixed_on": "fixed",
    "fixed_in": "fixed in",
    "cve": "CVE id",
}


@transaction.atomic
def disclose(
    finding_id: int,
    *,
    by: User,
    sent_on: date | None = None,
    acknowledged_on: date | None = None,
    fixed_on: date | None = None,
    fixed_in: str = "",
    cve: str = "",
) -> Event:
    """Sets all five values. One that is not given is cleared."""
    disclosure = _locked(finding_id, by, MemberRole.REVIEWER)
    latest = timezone.localdate() + timedelta(days=1)  # It is tomorrow already east of Greenwich.
    if wrong := [day for day in (sent_on, acknowledged_on, fixed_on) if day and not date(2000, 1, 1) <= day <= latest]:
        raise Refused(f"{wrong[0]} is not between 2000 and today. Record what has happened.")
    if acknowledged_on and not (sent_on and sent_on <= acknowledged_on):
        raise Refused("It cannot be acknowledged before it was sent.")
    if (cve := cve.strip().upper()) and not is_cve_id(cve):
        raise Refused(f"“{shorten(one_line(cve), 40)}” is no CVE id. One looks like CVE-2026-12345.")
    given = dict(
        zip(
            FIELD_LABELS,
            (sent_on, acknowledged_on, fixed_on, clean_user_text(fixed_in, disclosure.finding.project_id), cve),
            strict=True,
        )
    )
    if not (changed := {name: value for name, value in given.items() if getattr(disclosure, name) != value}):
        raise Refused("Nothing was changed.")
    if "fixed_in" in changed and fixed_in.strip() and not re.search(r"[0-9]", fixed_in):
        raise Refused("“Fixed in” takes a version, such as 2.4.1.")
    if changed.keys() & {"fixed_in", "cve"} and Publication.objects.filter(finding=finding_id).exists():
        access_finding(by, finding_id)[0].require(MemberRole.APPROVER)  # Readers' tools act on these two.
    said = ", ".join(f"{FIELD_LABELS[name]} {value or 'cleared'}" for name, value in changed.items())
    return _record(disclosure, by, f"recorded the disclosure: {said}", changed)


@transaction.atomic
def set_embargo(finding_id: int, *, by: User, until: date | None) -> Event:
    """None lifts it. That can make a publication public, so it takes an approver."""
    disclosure = _locked(finding_id, by, MemberRole.APPROVER)
    if until and not under_embargo(until):
        raise Refused(f"An embargo until {until} would hold nothing back. Choose a day after today.")
    if not until and not disclosure.embargo_until:
        raise Refused("It has no embargo to lift.")
    return _record(
        disclosure, by, f"set an embargo until {until}" if until else "lifted the embargo", {"embargo_until": until}
    )


def _locked(finding_id: int, by: User, needed: MemberRole) -> Disclosure:
    access, finding = access_finding(by, finding_id, lock=True)
    access.require(needed)
    require_head(finding)
    return Disclosure.objects.get_or_create(finding=finding)[0]


def record_disclosure(finding: Finding, by: User, summary: str, changed: dict[str, date | str | None]) -> Event:
    return _record(Disclosure.objects.get_or_create(finding=finding)[0], by, summary, changed)


def _record(disclosure: Disclosure, by: User, summary: str, changed: dict[str, date | str | None]) -> Event:
    Disclosure.objects.filter(pk=disclosure.pk).update(**changed, changed_at=timezone.now())
    data = DisclosureData(**{name: str(value or "") for name, value in changed.items()})
    return append_event(NewEvent(finding_id=disclosure.pk, action=Action.DISCLOSURE, by=by, summary=summary, data=data))
