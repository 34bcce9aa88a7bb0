from collections import defaultdict

from django.contrib.auth.models import User
from django.db import transaction

from findings.db.bulk import digest_of
from findings.db.locks import LockKind, advisory_lock
from findings.masking.purged_text import PurgedText
from findings.models import Project
from findings.models.old_decisions import OldDecision
from findings.projects.actions.projects import log_project_event
from findings.switching.matching import DecisionMatcher
from findings.switching.proposals import REJECTIONS
from verifier import limits
from verifier.masking.redaction import redact
from verifier.old_decisions.values import DecisionFile
from verifier.text import count, shorten

_REASON = limits.PROSE_CHARACTERS // 2
_RENEWED = ["title", "place", "outcome", "author", "decided_on", "expires_on", "reason", "finding", "doubt"]


def load_decisions(project: Project, file: DecisionFile, *, by: User | None) -> list[OldDecision]:
    """Stores proposals, and decides nothing. Loading a file again matches anew what nobody has accepted."""
    with advisory_lock(LockKind.IMPORT, project.pk), transaction.atomic():
        purged, matcher, rows = PurgedText(project.pk), DecisionMatcher(project.pk, file.decisions), {}

        def masked(text: str, limit: int = limits.TITLE_CHARACTERS) -> str:
            return shorten(redact(purged.removed_from(text)), limit)

        for each in file.decisions:
            key, match = digest_of((file.product, each.ref or each.place, each.title)), matcher.match(each)
            rows[key] = OldDecision(
                project=project,
                product=file.product,
                key=key,
                title=masked(each.title),
                place=masked(each.place),
                outcome=each.outcome,
                author=masked(each.author),
                decided_on=each.on,
                expires_on=each.expires_on,
                reason=masked(each.reason, _REASON),
                finding_id=match.finding_id,
                doubt=masked(match.doubt),
            )
        _doubt_contradictions(list(rows.values()))
        accepted = set(project.old_decisions.filter(accepted=True).values_list("key", flat=True))
        fresh = [row for key, row in rows.items() if key not in accepted]
        OldDecision.objects.bulk_create(
            fresh, 1000, update_conflicts=True, update_fields=_RENEWED, unique_fields=["project", "key"]
        )
        log_project_event(project, by, f"loaded {count(len(rows), 'decision')} from {file.product}, as proposals")
    return list(rows.values())


def _doubt_contradictions(rows: list[OldDecision]) -> None:
    sides = defaultdict(set)
    for row in rows:
        sides[row.finding_id].add(row.outcome in REJECTIONS)
    for row in rows:
        if row.finding_id and len(sides[row.finding_id]) > 1:
            row.doubt = "Another old decision on this finding says the opposite."
