"""Masks text in all that a project has stored, and leaves a trace by which it is masked from then on.

The caller holds the project's import lock, and has applied the pending facets.
"""

from collections.abc import Sequence
from functools import partial

import pgtrigger
from django.contrib.auth.models import User
from django.db import transaction

from findings.importing.facets import stored_claim_facets
from findings.masking.identity_key import identity_key
from findings.masking.purged_text import PurgedText, PurgeFingerprint, mask_pieces
from findings.masking.stored_text import mask_everywhere, stored_among
from findings.models import Discovery, Excerpt, Finding, Project
from verifier.masking.redaction import KnownSecrets
from verifier.recognition.line_hashes import KeyedHasher


def learn_secrets(project: Project, secrets: set[str], *, on_branch: bool) -> PurgedText:
    """Returns all that the project masks, with these. Only a secret that it did not know costs a search.

    Masking cannot be undone, and nobody has accepted a branch's code yet. So a branch adds only what the project
    holds nowhere.
    """
    purged = PurgedText(project.pk)
    new = sorted(secret for secret in secrets if not purged.knows(secret))
    if new and on_branch:
        new = sorted(set(new) - stored_among(project, new))
    if not new:
        return purged
    with transaction.atomic():
        mask_in_project(project, new, by=None)
    return PurgedText(project.pk)


def mask_in_project(project: Project, pieces: Sequence[str], *, by: User | None) -> list[str]:
    """Returns the digests of the excerpts that it changed. It needs a transaction.

    An owner's text is masked wherever it stands. A claim's secret, which nobody chose, is masked only as a whole word.
    """
    mask = partial(mask_pieces, pieces=pieces) if by else KnownSecrets(pieces).mask
    hasher = KeyedHasher(identity_key(project))
    with pgtrigger.ignore():
        changed = mask_everywhere(project, pieces, mask, whole=by is None)
    digests = sorted(row.digest for row in changed if isinstance(row, Excerpt))
    project.purges.create(by=by, traces=[PurgeFingerprint.of(each, hasher) for each in pieces], excerpts=digests)
    _renew_search([row for row in changed if isinstance(row, Discovery)])
    return digests


def _renew_search(discoveries: Sequence[Discovery]) -> None:
    """Search holds only the start of a long claim, which can end inside the leaked text."""
    findings = Finding.objects.filter(track__anchoring__discovery__in=discoveries)
    for finding in findings.select_related("track__anchoring__discovery"):
        facets = stored_claim_facets(finding.track.anchoring.discovery, finding.path)
        Finding.objects.filter(pk=finding.pk).update(**facets)
