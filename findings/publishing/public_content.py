"""All that goes public with a finding, as one value. An approver reads it, and pages and exports are made from it."""

from datetime import date

from msgspec import Struct

from findings.evidence.case import FindingCase
from findings.evidence.purged_text import PurgedText
from findings.models import Finding
from findings.models.advisories import disclosure_of, under_embargo
from findings.publishing.advisory import Advisory, draft_advisory
from verifier.published_advisory import digest_of_content


class PublicDisclosure(Struct, frozen=True, kw_only=True):
    sent_on: date | None
    acknowledged_on: date | None
    fixed_on: date | None
    fixed_in: str
    cve: str
    embargo_until: date | None  # None once it has run out, so that its end changes the digest as lifting it does.


class PublicContent(Struct, frozen=True):
    advisory: Advisory  # A publication freezes this part, under a digest of its own.
    disclosure: PublicDisclosure
    project_is_public: bool

    @property
    def digest(self) -> str:
        return digest_of_content(self)


def draft_content(case: FindingCase, purged: PurgedText | None = None) -> PublicContent:
    """What publishing the finding would make public. Pass `purged` if it is loaded, to save a query."""
    content = PublicContent(draft_advisory(case), public_disclosure(case.finding), case.project.is_public)
    return (purged or PurgedText(case.project.pk)).removed_from(content)


def public_disclosure(finding: Finding) -> PublicDisclosure:
    recorded = disclosure_of(finding)
    return PublicDisclosure(
        sent_on=recorded.sent_on,
        acknowledged_on=recorded.acknowledged_on,
        fixed_on=recorded.fixed_on,
        fixed_in=recorded.fixed_in,
        cve=recorded.cve,
        embargo_until=recorded.embargo_until if under_embargo(recorded.embargo_until) else None,
    )
