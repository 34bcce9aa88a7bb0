"""Updates each finding's `Track` to what the run said of it. An unchanged finding is not written."""

from collections import defaultdict

from msgspec.structs import replace

from findings.db.bulk import as_json, copy_rows, run_sql
from findings.importing.facets import claim_facets, store_pending_facets
from findings.importing.missing_findings import AbsentFinding
from findings.importing.staging import StagedDiscovery
from findings.ledger.append import NewEvent, append_events
from findings.models import Run, Track
from findings.models.findings import FacetChanges
from findings.vocabulary import Action
from verifier.presence import AbsenceReason
from verifier.vocabulary import Presence

_UPDATE = """
    UPDATE findings_track AS track
    SET anchoring_id = (change->>1)::int8, verification_id = (change->>2)::int8,
        presence_reason = change->>3, last_seen_id = (change->>4)::int8
    FROM jsonb_array_elements(%s::jsonb) AS change WHERE track.finding_id = (change->>0)::int8
"""


class TrackUpdater:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._tracks: list[tuple[int, int, int | None, str, int | None]] = []
        self._notes: list[NewEvent] = []
        self.facets: dict[int, FacetChanges] = defaultdict(FacetChanges)

    def start(self, fresh: list[StagedDiscovery], *, late: bool) -> None:
        absence = (AbsenceReason.LATE.value, self._run.pk) if late else ("", None)
        rows = ((each.finding_id, each.anchoring_id, each.verification_id, *absence) for each in fresh)
        copy_rows(Track, "finding_id anchoring_id verification_id presence_reason last_seen_id", rows)

    def seen(self, each: StagedDiscovery) -> None:
        old = each.known
        assert old
        if each.moved or each.verification_id != old.verification_id or old.presence != Presence.PRESENT:
            self._tracks.append((old.id, each.anchoring_id, each.verification_id, "", None))
        if each.discovery_id != old.discovery_id or each.identity.path != old.identity.path:
            claimed = claim_facets(each.checked.discovery, each.identity.path)
            self.facets[old.id] = replace(self.facets[old.id], **claimed._asdict())
        if each.moved and not old.amended and each.grade != old.grade:
            self.facets[old.id].evidence = each.grade
        if each.verification_id != old.verification_id:
            self.facets[old.id].verdict = each.verifications[-1].verdict if each.verifications else ""
        if old.branch != self._run.branch:
            self.facets[old.id].branch = self._run.branch
        if old.presence != Presence.PRESENT:
            self.facets[old.id].presence = Presence.PRESENT
        if old.presence == Presence.GONE:
            self._note(old.id, Action.BACK, "reported it again")

    def absent(self, each: AbsentFinding) -> None:
        old, reason, presence = each.known, each.reason, each.reason.presence
        if (old.presence, old.presence_reason) != (presence, reason):
            self._tracks.append((old.id, old.anchoring_id, old.verification_id, reason, each.last_seen_id))
        if old.presence != presence:
            self.facets[old.id].presence = presence
        if presence is Presence.GONE:
            self._note(old.id, Action.GONE, "found it gone", reason.sentence)

    def _note(self, finding_id: int, action: Action, summary: str, reason: str = "") -> None:
        run = self._run
        self._notes.append(
            NewEvent(
                finding_id=finding_id, action=action, summary=summary, reason=reason, run_id=run.pk, at=run.created_at
            )
        )

    def write(self) -> None:
        if self._tracks:
            run_sql(_UPDATE, as_json(self._tracks))
        append_events(self._notes)
        store_pending_facets(self._run.project_id, self.facets)
