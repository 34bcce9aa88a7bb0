"""A publication holds its words and disclosure as they were approved. Each later change is appended to it."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
from django.contrib.auth.models import User
from django.utils import timezone
from msgspec import UNSET, Struct, UnsetType

from findings.models import Publication
from findings.projects.public_names import APPROVER, PublicNames
from findings.publishing.advisory_text import AdvisoryText
from findings.publishing.public_content import PublicDisclosure
from verifier.json_value import Json
from verifier.published_advisory import digest_of_content


class AmendmentContent(Struct, frozen=True, kw_only=True):
    """Amendments store this as JSON, so a new field needs a default."""

    basis: str  # The digest of the amendment before it, or else of the publication.
    number: int
    by: str  # A public name, or a role.
    at: datetime
    disclosure: PublicDisclosure  # All of it, as it stands from then on.
    wording: AdvisoryText | UnsetType = UNSET  # Of a revision: all the edited words, from then on.


def disclosures_of(publication: Publication) -> list[PublicDisclosure]:
    """As approved, and then after each amendment. The last is in force. Purged text is not masked yet."""
    contents = [publication.content, *(each.content for each in publication.amendments.all())]
    return [PublicDisclosure.of(each.get("disclosure", {})) for each in contents]


def wordings_in(contents: Sequence[Json]) -> list[AdvisoryText]:
    """Of a publication's content and its amendments': as approved, and then after each revision."""
    revised = (each["wording"] for each in contents[1:] if "wording" in each)
    return [msgspec.convert(each, AdvisoryText) for each in (contents[0], *revised)]


def append_amendment(
    publication: Publication,
    disclosure: PublicDisclosure,
    by: User,
    role: str = APPROVER,
    wording: AdvisoryText | UnsetType = UNSET,
) -> None:
    """The caller holds the project's numbering lock."""
    last, now = publication.amendments.last(), timezone.now()
    number = last.number + 1 if last else 1
    signed = PublicNames().of(by.username, role)
    content = msgspec.to_builtins(
        AmendmentContent(
            basis=(last or publication).digest, number=number, by=signed, at=now, disclosure=disclosure, wording=wording
        )
    )
    publication.amendments.create(number=number, by=by, at=now, content=content, digest=digest_of_content(content))
