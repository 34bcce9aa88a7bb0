"""Reopens or flags a finding when an import changes its evidence. Only here does a run change a state."""

from dataclasses import dataclass

from findings.db.bulk import as_json, run_sql
from findings.evidence.exhibits import (
    EvidenceChangeData,
    StoredExhibit,
    active_exhibits,
    evidence_digest,
    exhibits_from_json,
    finding_exhibits,
)
from findings.importing.analysts_exhibits import Reanchorer
from findings.importing.staging import StagedDiscovery
from findings.ledger.append import NewEvent, append_events
from findings.models import Finding, Run
from findings.models.events import FindingFields
from findings.models.findings import FacetChanges
from findings.vocabulary import Action, AttentionFlag, FindingState
from verifier.evidence_changes import EvidenceChange, evidence_change
from verifier.exhibit_placement import evidence_grade
from verifier.recognition.line_hashes import KeyedHasher
from verifier.sources import Source

_SUMMARIES = {
    EvidenceChange.NEARBY: "found that code next to an exhibit has changed",
    EvidenceChange.RECITED: "changed the exhibits; the code that they showed before is unchanged",
    EvidenceChange.MOVED_AWAY: "found an exhibit in wholly different surroundings",
    EvidenceChange.COPIED: "found a copy of the sink beside it, and cannot tell which one was read",
    EvidenceChange.GUARD: "found that a check on the way to the sink has changed or is gone",
    EvidenceChange.FEED: "found that code which feeds the sink has changed",
    EvidenceChange.FUNCTION: "found the sink in another function",
    EvidenceChange.TEXT: "found that an exhibit's own text has changed",
}
_UNPUBLISHED = (FindingState.OPEN, FindingState.WAITING, FindingState.PROMOTED, FindingState.REJECTED)
_DECISION_FIELDS = ("version", "state", "flag", "decided_severity", "vector")
_SAVE = """
    UPDATE findings_finding AS finding SET version = (change->>1)::int, state = change->>2, flag = change->>3,
        decided_severity = change->>4, vector = change->>5
    FROM jsonb_array_elements(%s::jsonb) AS change WHERE finding.id = (change->>0)::int8
"""


@dataclass
class _DetectedChange:
    finding: Finding
    before: list[StoredExhibit]
    after: list[StoredExhibit]
    difference: EvidenceChange


class EvidenceChangeDetector:
    """`prepare` runs before the tracks move. `apply` locks findings, so it is the import's last step."""

    def __init__(self, run: Run, source: Source | None, marker: KeyedHasher) -> None:
        self._run = run
        self._source = source
        self._marker = marker
        self._changes: list[_DetectedChange] = []

    def prepare(self, staged: list[StagedDiscovery], facets: dict[int, FacetChanges]) -> None:
        suspects = {
            each.finding_id: each for each in staged if each.known and each.is_current and _may_have_changed(each)
        }
        findings = list(Finding.objects.filter(id__in=suspects).select_related("track__anchoring"))
        amended = [finding for finding in findings if finding.added]
        reanchored = {}
        if self._source and amended:
            reanchored = Reanchorer(self._run.project_id, self._source, self._marker).reanchor(amended, suspects)
        for finding in findings:
            track = finding.track
            before = active_exhibits(
                finding_exhibits(
                    exhibits_from_json(track.anchoring.exhibits), finding.struck, finding.added, track.reanchored
                )
            )
            again = reanchored.get(finding.pk, track.reanchored)
            after = active_exhibits(
                finding_exhibits(suspects[finding.pk].exhibits, finding.struck, finding.added, again)
            )
            if evidence_grade(after) != finding.evidence:
                facets[finding.pk].evidence = evidence_grade(after)
            if found := evidence_change(before, after, self._source, self._marker):
                self._changes.append(_DetectedChange(finding, before, after, found))
                if found is EvidenceChange.NEARBY and finding.state != FindingState.OPEN and not finding.flag:
                    facets[finding.pk].flag = AttentionFlag.NEARBY_CHANGED

    def apply(self) -> None:
        serious = [change for change in self._changes if change.difference > EvidenceChange.NEARBY]
        locked = _lock([change.finding.pk for change in serious])
        # People decide on a merged finding at its head, so the change is the head's too, unless that has a graver one.
        changes = {change.finding.pk: change for change in self._changes}
        heads = _lock([each.merged_into_id for each in locked.values() if each.merged_into_id])
        for change in serious:
            head = heads.get(locked[change.finding.pk].merged_into_id or 0)
            if head and (head.pk not in changes or changes[head.pk].difference < change.difference):
                changes[head.pk] = change
        locked |= heads
        events, saved = [], []
        for finding_id, change in changes.items():
            finding, event = change.finding, self._event(finding_id, change)
            if finding_id in locked:
                _apply(locked[finding_id], change.difference, event)
                saved.append((finding_id, *(getattr(locked[finding_id], name) for name in _DECISION_FIELDS)))
            elif finding.state == FindingState.OPEN:
                continue
            elif not finding.flag:
                event.before, event.after = FindingFields(flag=""), FindingFields(flag=AttentionFlag.NEARBY_CHANGED)
            events.append(event)
        append_events(events)
        if saved:
            run_sql(_SAVE, as_json(saved))

    def _event(self, finding_id: int, change: _DetectedChange) -> NewEvent:
        rewritten = change.difference.is_rewrite
        where = "" if finding_id == change.finding.pk else f" in #{change.finding.pk}"
        return NewEvent(
            finding_id=finding_id,
            action=Action.NEARBY_CHANGED if change.difference is EvidenceChange.NEARBY else Action.EVIDENCE_CHANGED,
            run_id=self._run.pk,
            summary=_SUMMARIES[change.difference] + where,
            evidence=evidence_digest(change.after),
            data=EvidenceChangeData(change.before, change.after, change.difference.reopens, rewritten),
        )


def _may_have_changed(each: StagedDiscovery) -> bool:
    assert each.known
    return (
        each.known.amended
        or (each.cited_anew and each.moved)
        or (each.evidence, each.surroundings) != (each.known.evidence, each.known.surroundings)
    )


def _lock(finding_ids: list[int]) -> dict[int, Finding]:
    findings = Finding.objects.filter(pk__in=finding_ids).only(*_DECISION_FIELDS, "merged_into").order_by("id")
    return {each.pk: each for each in findings.select_for_update(no_key=True)}


def _apply(finding: Finding, difference: EvidenceChange, event: NewEvent) -> None:
    fields = FindingFields()
    if difference.reopens and finding.state in (FindingState.PROMOTED, FindingState.REJECTED):
        fields |= FindingFields(state=FindingState.OPEN)
        event.summary += ", which reopens the finding"
    if difference.is_rewrite and finding.decided_severity and finding.state in _UNPUBLISHED:
        fields |= FindingFields(decided_severity="", vector="")
        event.summary += f". Its rating of {finding.decided_severity} was of the earlier code, and lapses"
    if fields.as_dict() or finding.state != FindingState.OPEN:
        fields |= FindingFields(flag=AttentionFlag.EVIDENCE_CHANGED)
    event.before, event.after = fields.apply_to(finding), fields
    finding.version = event.version = finding.version + 1
