"""A publication and its amendments as readers get them, with the digests that they can check.

Release 0.1.0 froze user names into its publications, and their digests would confirm a guess at those names. So
readers get that text with roles in place of the names, under digests of its own. The stored rows stay as they are.
"""

from typing import NamedTuple

from findings.masking.purged_text import PurgedText
from findings.models import Publication
from findings.models.publications import Amendment
from findings.projects.public_names import APPROVER, REVIEWER, TESTER
from verifier.json_value import Json
from verifier.published_advisory import digest_of_content


class PublicCopy(NamedTuple):
    shown: Json  # What the digest covers, with what was purged since masked.
    digest: str
    purged: bool  # Then `shown` no longer fits the digest.


def public_copies(publication: Publication, purged: PurgedText) -> list[PublicCopy]:
    """The publication's, and then one for each amendment."""
    stored, amendments = publication.content, publication.amendments.all()
    if stored.get("names_are_public"):
        return [_copy(publication, stored, purged), *(_copy(each, each.content, purged) for each in amendments)]
    copies = [_copy(publication, _with_roles(stored), purged)]
    for amendment in amendments:
        copies.append(_copy(amendment, amendment.content | {"basis": copies[-1].digest}, purged))
    return copies


def _with_roles(advisory: Json) -> Json:
    return advisory | {
        "promoted_by": advisory["promoted_by"] and REVIEWER,
        "approved_by": APPROVER,
        "results": [note | {"tester": TESTER} for note in advisory["results"]],
    }


def _copy(row: Publication | Amendment, content: Json, purged: PurgedText) -> PublicCopy:
    """A row that was tampered with gets no digest that fits, so that a reader's check fails as the audit does."""
    renewed = content != row.content and digest_of_content(row.content) == row.digest
    shown = purged.as_shown(content)
    return PublicCopy(shown, digest_of_content(content) if renewed else row.digest, shown != content)
