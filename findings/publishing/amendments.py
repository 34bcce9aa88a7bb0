"""A publication holds its disclosure as it was approved. Each later change is an amendment, appended to it."""

from datetime import datetime

import msgspec
from django.contrib.auth.models import User
from django.utils import timezone
from msgspec import Struct

from findings.models import Publication
from findings.projects.public_names import APPROVER, PublicNames
from findings.publishing.public_content import PublicDisclosure
from verifier.published_advisory import digest_of_content


class AmendmentContent(Struct, frozen=True, kw_only=True):
    """Amendments store this as JSON, so a new field needs a default."""

    basis: str  # The digest of the amendment before it, or else of the publication.
    number: int
    by: str  # A public name, or a role.
    at: datetime
    disclosure: PublicDisclosure  # All of it, as it stands from then on.


def disclosures_of(publication: Publication) -> list[PublicDisclosure]:
    """As approved, and then after each amendment. The last is in force. Purged text is not masked yet."""
    contents = [publication.content, *(each.content for each in publication.amendments.all())]
    return [PublicDisclosure.of(each.get("disclosure", {})) for each in contents]


def append_amendment(publication: Publication, disclosure: PublicDisclosure, by: User, role: str = APPROVER) -> None:
    """The caller holds the project's numbering lock."""
    last, now = publication.amendments.last(), timezone.now()
    number = last.number + 1 if last else 1
    signed = PublicNames().of(by.username, role)
    content = msgspec.to_builtins(
        AmendmentContent(basis=(last or publication).digest, number=number, by=signed, at=now, disclosure=disclosure)
    )
    publication.amendments.create(number=number, by=by, at=now, content=content, digest=digest_of_content(content))
