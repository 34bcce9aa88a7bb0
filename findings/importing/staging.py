"""Turns each checked discovery into the digests that say which of its rows the ledger lacks."""

from msgspec import Struct
from msgspec.structs import astuple

from findings.db.bulk import as_array, digest_of, run_sql
from findings.evidence.exhibits import (
    StoredExhibit,
    evidence_digest,
    exhibits_from_json,
    surroundings_digest,
    to_stored_exhibit,
)
from findings.importing.known_findings import KnownFinding
from findings.models import Anchoring
from verifier.checking import CheckedDiscovery
from verifier.exhibit_placement import RedactedExcerpt, evidence_grade
from verifier.recognition.identity import Identity
from verifier.verification import AcceptedVerdict
from verifier.vocabulary import Grade


class StagedDiscovery(Struct, gc=False):
    """An id of 0 marks a row that has yet to be written."""

    checked: CheckedDiscovery
    known: KnownFinding | None
    is_current: bool  # What this run says of the finding replaces what earlier runs said.
    exhibits: list[StoredExhibit]
    identity: Identity
    discovery_digest: str
    digest: str
    finding_id: int = 0
    discovery_id: int = 0
    anchoring_id: int = 0
    verification_id: int | None = None
    evidence: str = ""
    surroundings: str = ""
    grade: Grade = Grade.NONE

    @property
    def verifications(self) -> tuple[AcceptedVerdict, ...]:
        return self.checked.verifications

    @property
    def moved(self) -> bool:
        """A known finding gets another anchoring as its current one."""
        return self.is_current and self.known is not None and self.anchoring_id != self.known.anchoring_id


def stage_discoveries(
    findings: tuple[CheckedDiscovery, ...],
    known: list[KnownFinding | None],
    is_current: list[bool],
    *,
    with_source: bool,
) -> tuple[list[StagedDiscovery], dict[str, RedactedExcerpt]]:
    """The staged discoveries, and the excerpts of those whose anchoring is new."""
    kept = {} if with_source else _anchored_before([each for each in known if each and each.identity.sha256])
    staged, excerpts = [], {}
    for checked, old, current in zip(findings, known, is_current, strict=True):
        own: dict[str, RedactedExcerpt] = {}
        exhibits, identity = [to_stored_exhibit(exhibit, own) for exhibit in checked.exhibits], checked.identity
        if old and old.id in kept:  # A run without source takes away no evidence that an earlier one anchored.
            own, exhibits, identity = {}, kept[old.id], old.identity
        words = digest_of(astuple(checked.discovery)[1:])  # Without its id, which is only its place in the report.
        each = StagedDiscovery(checked, old, current, exhibits, identity, words, digest_of((words, exhibits, identity)))
        if old:
            each.finding_id = old.id
            each.discovery_id = old.discovery_id if old.discovery_digest == words else 0
        if old and old.anchoring_digest == each.digest:
            each.anchoring_id, each.evidence, each.surroundings = old.anchoring_id, old.evidence, old.surroundings
        else:
            each.evidence, each.surroundings = evidence_digest(exhibits), surroundings_digest(exhibits)
            each.grade = evidence_grade(exhibits)
            excerpts.update(own)
        staged.append(each)
    _reuse_branch_anchorings([each for each in staged if each.known and not each.is_current and not each.anchoring_id])
    return staged, excerpts


def _anchored_before(known: list[KnownFinding]) -> dict[int, list[StoredExhibit]]:
    rows = Anchoring.objects.filter(id__in=[each.anchoring_id for each in known]).values_list("finding", "exhibits")
    return {finding: exhibits_from_json(exhibits) for finding, exhibits in rows}


def _reuse_branch_anchorings(staged: list[StagedDiscovery]) -> None:
    """A branch is scanned on every commit too, and mostly says what it said before."""
    if staged:
        statement = (
            "SELECT finding_id, digest, id, discovery_id FROM findings_anchoring WHERE finding_id = ANY(%s::int8[])"
        )
        earlier = {row[:2]: row[2:] for row in run_sql(statement, as_array(each.finding_id for each in staged))}
        for each in staged:
            each.anchoring_id, each.discovery_id = earlier.get((each.finding_id, each.digest), (0, each.discovery_id))
