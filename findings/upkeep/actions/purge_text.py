from collections.abc import Sequence

import pgtrigger
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from findings.access import ProjectAccess
from findings.db.locks import LockKind, advisory_lock
from findings.evidence.exhibits import exhibits_from_json
from findings.evidence.identity_key import identity_key
from findings.evidence.purge_selection import validate_pieces
from findings.evidence.purged_text import PurgeFingerprint, mask_pieces
from findings.importing.facets import apply_pending_facets, stored_claim_facets
from findings.ledger.append import NewEvent, append_events
from findings.models import Anchoring, Discovery, Excerpt, Finding, Project
from findings.projects.actions.projects import log_project_event
from findings.source import file_lists
from findings.upkeep.purging.leak_search import LeakLocation, leak_locations, mask_everywhere
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import Action, MemberRole
from verifier.recognition.line_hashes import KeyedHasher


def purge_text(access: ProjectAccess, *, text: str, reason: str) -> list[LeakLocation]:
    """Masks each line of `text` throughout the project, now and in later imports. Returns where it still stands."""
    project = access.require(MemberRole.OWNER).project
    pieces = validate_pieces(text)
    reason = mask_pieces(require_text(reason, "A purge needs a reason."), pieces)
    reason = clean_user_text(reason, project.pk)
    marker = KeyedHasher(identity_key(project))
    with advisory_lock(LockKind.IMPORT, project.pk):
        apply_pending_facets(project.pk)
        with transaction.atomic():
            with pgtrigger.ignore():
                changed = mask_everywhere(project, pieces)
            digests = sorted(row.digest for row in changed if isinstance(row, Excerpt))
            project.purges.create(
                by=access.user, traces=[PurgeFingerprint.of(each, marker) for each in pieces], excerpts=digests
            )
            _renew_search([row for row in changed if isinstance(row, Discovery)])
            paths = _note_on_findings(access, digests, reason) if digests else set()
            uploads = _delete_uploads(project, paths)
            counts = f"excerpts changed: {len(digests):,}; uploaded sources deleted: {uploads:,}"
            log_project_event(project, access.user, f"purged leaked text ({counts})", reason)
    return leak_locations(project, pieces)


def _renew_search(discoveries: Sequence[Discovery]) -> None:
    """Search holds only the start of a long claim, which can end inside the leaked text."""
    findings = Finding.objects.filter(track__anchoring__discovery__in=discoveries)
    for finding in findings.select_related("track__anchoring__discovery"):
        facets = stored_claim_facets(finding.track.anchoring.discovery, finding.path)
        Finding.objects.filter(pk=finding.pk).update(**facets)


def _note_on_findings(access: ProjectAccess, digests: list[str], reason: str) -> set[str]:
    """On each that shows or once showed one of these excerpts. Returns the files that they were cut from."""
    named = [shape for digest in digests for shape in ({"digest": digest}, {"feeds": {"digest": digest}})]
    showing = Q.create([("exhibits__contains", [shape]) for shape in named], Q.OR)
    claimed = Anchoring.objects.filter(showing, run__project=access.project).values_list("finding", "exhibits")
    cited = [(finding_id, exhibit) for finding_id, exhibits in claimed for exhibit in exhibits_from_json(exhibits)]
    amended = access.project.findings.filter(added__isnull=False).values_list("pk", "added", "track__reanchored")
    for finding_id, added, reanchored in amended:
        supplied = exhibits_from_json([*(added or {}).values(), *(reanchored or {}).values()])
        cited += [(finding_id, exhibit) for exhibit in supplied]
    cited = [(finding_id, exhibit) for finding_id, exhibit in cited if set(exhibit.digests) & set(digests)]
    notes = [
        NewEvent(finding_id=each, action=Action.PURGE, by=access.user, summary="purged leaked text", reason=reason)
        for each in sorted({finding_id for finding_id, _ in cited})
    ]
    append_events(notes)
    return {exhibit.path for _, exhibit in cited}


def _delete_uploads(project: Project, paths: set[str]) -> int:
    """An archive cannot be masked, so each that holds one of these files goes."""
    deleted = 0
    for source in project.sources.filter(uploaded=True).iterator(20):
        if default_storage.exists(source.location) and any(file.path in paths for file in file_lists.files_of(source)):
            default_storage.delete(source.location)
            deleted += 1
    return deleted
