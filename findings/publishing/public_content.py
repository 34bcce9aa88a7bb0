"""All that goes public with a finding, as one value. An approver reads it, and pages and exports are made from it."""

from collections.abc import Mapping
from datetime import date
from typing import Self

from msgspec import Struct, convert
from msgspec.structs import asdict, replace

from findings.evidence.case import FindingCase
from findings.masking.purged_text import PurgedText
from findings.models.advisories import disclosure_of, under_embargo
from findings.projects.public_names import PublicNames
from findings.publishing.advisory import Advisory, draft_advisory
from verifier.published_advisory import digest_of_content

_LABELS = {
    "sent_on": "sent",
    "acknowledged_on": "acknowledged",
    "fixed_on": "fixed",
    "fixed_in": "fixed in",
    "cve": "CVE id",
    "embargo_until": "embargo date",
}


class PublicDisclosure(Struct, frozen=True, kw_only=True):
    """Publications and amendments store this as JSON, so a new field needs a default."""

    sent_on: date | None = None
    acknowledged_on: date | None = None
    fixed_on: date | None = None
    fixed_in: str = ""
    cve: str = ""
    embargo_until: date | None = None

    @classmethod
    def of(cls, recorded: object) -> Self:
        return convert(recorded, cls, from_attributes=True)

    def as_of_today(self) -> Self:
        """Without an embargo that has run out, so that its end changes a draft's digest as lifting it does."""
        return self if under_embargo(self.embargo_until) else replace(self, embargo_until=None)

    def changes_from(self, earlier: "PublicDisclosure") -> dict[str, date | str | None]:
        return {name: value for name, value in asdict(self).items() if value != getattr(earlier, name)}


def describe_changes(changed: Mapping[str, date | str | None]) -> str:
    return ", ".join(f"{_LABELS[name]} {value or 'cleared'}" for name, value in changed.items())


class PublicContent(Struct, frozen=True):
    advisory: Advisory
    disclosure: PublicDisclosure  # A publication freezes these two, under a digest of its own.
    project_is_public: bool
    unmasked: int = 0  # The advisory names its excerpts by digest, and unmasking a value changes what they show.

    @property
    def digest(self) -> str:
        return digest_of_content(self)


def draft_content(
    case: FindingCase, purged: PurgedText | None = None, names: PublicNames | None = None
) -> PublicContent:
    """What publishing the finding would make public. For many findings, share `purged` and `names`."""
    disclosure = PublicDisclosure.of(disclosure_of(case.finding))
    purged, advisory = purged or PurgedText(case.project.pk), draft_advisory(case, names)
    return purged.as_shown(PublicContent(advisory, disclosure.as_of_today(), case.project.is_public, purged.unmasked))
