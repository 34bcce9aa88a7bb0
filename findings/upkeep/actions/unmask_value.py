from typing import NamedTuple

import pgtrigger
from django.db import transaction

from findings.access import ProjectAccess
from findings.db.locks import LockKind, advisory_lock
from findings.errors import Refused
from findings.importing.facets import apply_pending_facets
from findings.importing.project_masking import renew_search
from findings.masking.identity_key import identity_key
from findings.masking.masked_rows import restore_rows
from findings.masking.purged_text import PurgedText, PurgeFingerprint
from findings.masking.text_fields import joined_text
from findings.projects.actions.projects import log_project_event
from findings.source.index.cache import clear_cache
from findings.user_text import check_length, clean_user_text, require_text
from findings.vocabulary import MemberRole
from verifier.masking.occurrences import spellings
from verifier.recognition.line_hashes import KeyedHasher
from verifier.text import storable


class Unmasked(NamedTuple):
    restored: int  # Rows that have the value again.
    changed_since: int  # Rows that keep the mask.


def unmask_value(access: ProjectAccess, *, value: str, reason: str) -> Unmasked:
    """For a value that a claim wrongly called a secret. Proofdesk has not kept it, so the owner gives it."""
    project = access.require(MemberRole.OWNER).project
    check_length(value := storable(require_text(value, "Give the value, as it stands in your source.")).strip())
    require_text(reason, "Say why it is no secret.")
    with advisory_lock(LockKind.IMPORT, project.pk):
        apply_pending_facets(project.pk)
        masked = PurgedText(project.pk)
        if masked.was_purged(value):
            raise Refused("An owner has purged that text, and a purge cannot be undone.")
        if not masked.was_claimed(value):
            raise Refused(
                "No scan has had that value masked throughout the project. Give it exactly, without its quotes. "
                "What is masked for its shape, or for the name beside it, stays masked."
            )
        with transaction.atomic():
            hasher, values = KeyedHasher(identity_key(project)), spellings([value])
            traces = [PurgeFingerprint.of(each, hasher) for each in values]
            project.purges.create(by=access.user, traces=traces, excerpts=[], unmasks=True)
            masking = project.purges.filter(by=None, traces__contains=[list(PurgeFingerprint.of(value, hasher))])
            since = project.publications.filter(at__gte=masking.earliest("id").at).values_list("content")
            with pgtrigger.ignore():
                restored, changed_since = restore_rows(project, values, hasher, joined_text(list(since)))
            renew_search(restored)
            clear_cache(project.pk)
            summary = f"unmasked a value that a scan had called a secret (records restored: {len(restored):,})"
            log_project_event(project, access.user, summary, clean_user_text(reason, project.pk))
    return Unmasked(len(restored), changed_since)
